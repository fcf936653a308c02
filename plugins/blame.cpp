#include "plugins/blame.h"

#include "espalier/error.h"

namespace espalier {

void blame_plugin(const std::string& plugin) {
  const std::string failed = "the encoder " + plugin + " failed: ";
  try {
    throw;
  } catch (const PluginError&) {
    throw;
  } catch (const ModelError&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw PluginError(failed + error.what());
  } catch (...) {
    throw PluginError(failed + "it threw no std::exception");
  }
}

}  // namespace espalier

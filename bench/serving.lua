-- For wrk: sends the requests in the file that follows `--`, in turn. Each line has a method, a
-- path and a body, with tabs between them.
local requests = {}
local sent = 0

function init(arguments)
  for line in io.lines(arguments[1]) do
    local method, path, body = line:match("^(.-)\t(.-)\t(.*)$")
    requests[#requests + 1] = wrk.format(method, path, nil, body)
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

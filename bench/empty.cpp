// What any program that is linked to libtorch pays to start.
int main() {}

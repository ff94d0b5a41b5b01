add_executable(latency pursuit/latency.c)
target_link_libraries(latency PRIVATE pauca_static)

# A user's project, which finds the installed library.
cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES C)

find_package(pauca 0.1 REQUIRED)

add_executable(shared ../../examples/lasso.c)
target_link_libraries(shared PRIVATE pauca::pauca)

add_executable(static ../../examples/lasso.c)
target_link_libraries(static PRIVATE pauca::pauca_static)

# The library is static, so a consumer links its private dependencies too.

include(CMakeFindDependencyMacro)
find_dependency(Eigen3 3.4 NO_MODULE)
find_dependency(yaml-cpp)
find_dependency(SUNDIALS COMPONENTS cvodes idas)
find_dependency(Threads)

list(PREPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
find_dependency(BondsimKLU)
list(POP_FRONT CMAKE_MODULE_PATH)

include("${CMAKE_CURRENT_LIST_DIR}/bondsim-targets.cmake")

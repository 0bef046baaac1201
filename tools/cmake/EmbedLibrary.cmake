# Run with -P: writes the files of the folder FROM into the C++ source TO, for graph/src/model/standard_files.hpp.

file(GLOB files "${FROM}/*.yaml")
set(rows "")
foreach(file IN LISTS files)
  get_filename_component(name "${file}" NAME_WE)
  file(READ "${file}" text)
  string(APPEND rows "      {\"std/${name}\", R\"yaml(${text})yaml\"},\n")
endforeach()
file(WRITE "${TO}" "#include \"graph/src/model/standard_files.hpp\"

std::span<const bondsim::graph::StandardFile> bondsim::graph::standard_files() {
  static constexpr StandardFile files[] = {
${rows}  };
  return files;
}
")

# What `meson install` gives. Nothing depends on the architecture, so the package files go in share/.
includedir = get_option('includedir')
datadir = get_option('datadir')
install_subdir(meson.project_source_root() / 'include' / 'graft', install_dir: includedir)

# No -std flag: it would come after the consumer's own, and lower a newer standard.
import('pkgconfig').generate(
  name: 'graft',
  description: 'Rewrite rules for your own IR, merged into one decision tree at compile time',
  libraries: boost_dep,
  install_dir: datadir / 'pkgconfig',
)

# From templates, because Meson's cmake module needs cmake.
fs = import('fs')
cmake_dir = datadir / 'cmake' / 'graft'
config_to_headers = get_option('prefix') / includedir
if not fs.is_absolute(cmake_dir) and not fs.is_absolute(includedir)
  config_to_headers = includedir
  foreach folder : cmake_dir.split('/')
    if folder not in ['', '.']
      config_to_headers = '..' / config_to_headers
    endif
  endforeach
endif
foreach name : ['graftConfig.cmake', 'graftConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {'config_to_headers': config_to_headers, 'graft_VERSION': meson.project_version()},
    install_dir: cmake_dir,
  )
endforeach
install_data('graftBoost.cmake', install_dir: cmake_dir)

# Whoever submits the project fills in these three. The contact must be a Google account.
homepage: ""
main_repo: ""
primary_contact: ""
language: c++
base_os_version: ubuntu-24-04
sanitizers:
  - address
  - undefined
fuzzing_engines:
  - libfuzzer

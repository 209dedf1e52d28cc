# Writes FOLDER/glue.wasm.xz.
file(ARCHIVE_CREATE OUTPUT "${FOLDER}/glue.wasm.xz" PATHS "${FOLDER}/glue.wasm"
  FORMAT raw COMPRESSION XZ)

// .setup/package.ts writes this module during the build, from the package xz-decompress.

export const XzReadableStream: new (
  packed: ReadableStream<Uint8Array>,
) => ReadableStream<Uint8Array>;

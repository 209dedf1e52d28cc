import type { NativeObject } from "./boundary.js";

/** Owns an object in the module's memory, and refuses to touch it once it is freed. */
export class Handle<Native extends NativeObject> {
  #native: Native | undefined;
  readonly #noun: string;

  constructor(native: Native, noun: string) {
    this.#native = native;
    this.#noun = noun;
  }

  get isDisposed(): boolean {
    return this.#native === undefined;
  }

  get(): Native {
    if (this.#native === undefined) {
      throw new Error(`this ${this.#noun} has been disposed of`);
    }
    return this.#native;
  }

  dispose(): void {
    this.get().delete();
    this.#native = undefined;
  }
}

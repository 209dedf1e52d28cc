import type { ExerciseId } from "./checker/exercise";

/** The code itself is the value. A later format takes a new key, and this one stays readable. */
function keyOf(exercise: ExerciseId): string {
  return `taut-draft-1-${exercise}`;
}

export function loadDraft(exercise: ExerciseId): string | undefined {
  try {
    return localStorage.getItem(keyOf(exercise)) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Gives false if the browser refuses, as it may in a frame or a private window. */
export function saveDraft(exercise: ExerciseId, code: string): boolean {
  try {
    localStorage.setItem(keyOf(exercise), code);
    return true;
  } catch {
    return false;
  }
}

/** Tells of changes made in another tab, which this one would otherwise overwrite. */
export function watchDraft(
  exercise: ExerciseId,
  onChange: (code: string) => void,
  signal: AbortSignal,
): void {
  const listen = ({ key, newValue }: StorageEvent): void => {
    if (key === keyOf(exercise) && newValue !== null) onChange(newValue);
  };
  addEventListener("storage", listen, { signal });
}

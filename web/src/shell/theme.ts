import { required } from "../ui/dom";

/** The page follows the system's theme until the button overrides it, as a projector may need. */
export function startThemeSwitch(): void {
  const control = required("#theme");
  const root = document.documentElement;
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const isDark = (): boolean =>
    root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark.matches;
  const label = (): void => {
    control.textContent = isDark() ? "Light theme" : "Dark theme";
  };

  control.addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    label();
  });
  systemIsDark.addEventListener("change", label);
  label();
}

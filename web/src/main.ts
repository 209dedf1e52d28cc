import "./styles/index.css";
import { startRouter } from "./shell/router";
import { startThemeSwitch } from "./shell/theme";

startThemeSwitch();
startRouter();

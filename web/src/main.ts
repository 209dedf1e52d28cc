import "./styles/index.css";
import { startPresentSwitch } from "./shell/presenting";
import { startRouter } from "./shell/router";
import { startThemeSwitch } from "./shell/theme";

startThemeSwitch();
startPresentSwitch();
startRouter();

import { name, version } from "../../package.json";

export const PROGRAM: string = name;
export const VERSION: string = version;

// The hook for ES modules, where Node runs such hooks on a thread of their own.
import { instrumentModule } from "./execution.cjs";

/** @type {import("node:module").LoadHook} */
export const load = async (url, context, next) => instrumentModule(url, await next(url, context));

// The load hook for ES modules, for the versions of Node that run such hooks on a separate thread.
import { instrumentModule } from "./execution.cjs";

/** @type {import("node:module").LoadHook} */
export const load = async (url, context, next) => instrumentModule(url, await next(url, context));

// A further thread of the API. It listens on the same port, and the kernel shares the connections out.
import { workerData } from "node:worker_threads";
import { answerCalls } from "../../runtime/channel.ts";
import { createLogger } from "../../runtime/log.ts";
import { type InstanceSetup, openInstance } from "./api-instance.ts";

const setup = workerData as InstanceSetup;
const instance = openInstance(setup, createLogger(setup.settings.LOG_LEVEL, process.stdout));

const thread = {
  ready: async (): Promise<void> => void (await instance),
  metrics: async (): Promise<object[]> => (await instance).registry.getMetricsAsJSON(),
  close: async (): Promise<void> => (await instance)[Symbol.asyncDispose](),
};

export type ApiThread = typeof thread;

answerCalls(thread);

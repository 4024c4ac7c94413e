// scripts/build.ts compiles validator.js from the schema, as ajv would take 80 ms to do so in every run.
import type { ValidateFunction } from 'ajv';

export const validate: ValidateFunction;

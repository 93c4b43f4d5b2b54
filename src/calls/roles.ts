import { inputError } from "../core/errors.js";
import type { Model, ModelFunction } from "../core/model.js";
import type { JudgeFunction } from "./session.js";
import { toModel } from "./to-model.js";

/** The model that answers, and those that help it, as a user gives them. */
export interface Roles<M = Model | ModelFunction> {
  model: M;
  /** More models. The variants are dealt among `model` and these. */
  panel?: readonly M[];
  /** A dearer model, asked only where the decision would be "review". */
  escalate?: M;
  /** Decides whether two free-text answers mean the same. By default, `model` does. */
  judge?: Model | JudgeFunction;
  /** Paraphrases and translates. By default, `model` does. */
  rewriter?: M;
}

/** The same, once each is a full model. */
export type Models = Roles<Model>;

export const ROLES = ["model", "panel", "escalate", "judge", "rewriter"] as const;
export type Role = (typeof ROLES)[number];
type Change = (model: Model, role: Role) => Model;

/** The roles alone, with `change` applied to each model. A function that judges is no model, and stays as it is. */
export function mapRoles(roles: Roles, change?: Change): Models;
export function mapRoles(roles: Partial<Roles>, change?: Change): Partial<Models>;
export function mapRoles(roles: Partial<Roles>, change: Change = (model) => model): Partial<Models> {
  const { model, panel, escalate, judge, rewriter } = roles;
  if (panel !== undefined && !Array.isArray(panel)) throw inputError("The panel must be a list of models.");
  return {
    model: model === undefined ? undefined : change(toModel(model), "model"),
    panel: panel?.map((member) => change(toModel(member), "panel")),
    escalate: escalate && change(toModel(escalate), "escalate"),
    judge: typeof judge === "object" ? change(toModel(judge), "judge") : judge,
    rewriter: rewriter && change(toModel(rewriter), "rewriter"),
  };
}

/** Every model with its role, the answering one first. */
export function modelsIn(roles: Partial<Roles>): { model: Model; role: Role }[] {
  const all: { model: Model; role: Role }[] = [];
  mapRoles(roles, (model, role) => {
    all.push({ model, role });
    return model;
  });
  return all;
}

export function withoutRoles<T extends Partial<Roles>>(options: T): Omit<T, Role> {
  return Object.fromEntries(Object.entries(options).filter(([name]) => !ROLES.includes(name as Role))) as Omit<T, Role>;
}

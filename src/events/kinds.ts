import { OP_TYPES, OPERATIONS, type OpType, type Role } from "./operations.ts";

/** Above every kind. The store's keys are built on it, so changing it takes a migration. */
export const KIND_SLOTS = 64;

/** One side of one type of operation. */
export interface Kind {
  id: number;
  type: OpType;
  role: Role;
  /** Its events name a post's author and permlink, and so have no counterparty or memo. */
  ofPost: boolean;
}

/** `side` is 0 for an operation's first event, and 1 for its second. */
export function kindId(typeId: number, side = 0): number {
  const id = 2 * typeId + side;
  if (id >= KIND_SLOTS) throw new RangeError(`type id ${typeId} would share its keys with the next account's events`);
  return id;
}

export function typeIdOf(kind: number): number {
  return kind >> 1;
}

const BY_TYPE = new Map<OpType, Kind[]>(
  OP_TYPES.map((type) => {
    const { id, parties, post } = OPERATIONS[type];
    return [type, parties.map(([, role], side) => ({ id: kindId(id, side), type, role, ofPost: post !== undefined }))];
  }),
);

const BY_ID: Kind[] = [];
for (const kind of [...BY_TYPE.values()].flat()) {
  if (BY_ID[kind.id]) throw new RangeError(`${kind.type} has the id of another type`);
  BY_ID[kind.id] = kind;
}

export function kindsOf(type: OpType): readonly Kind[] {
  return BY_TYPE.get(type) as Kind[];
}

export function kindWithId(id: number): Kind {
  return BY_ID[id] as Kind;
}

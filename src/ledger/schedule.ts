// The witness schedule. Only the fee rates of hardforks 1 to 3 need it: they are in no block, but are the median of each round.
import type { FeeRates } from "./facts.ts";

export const ROUND_BLOCKS = 21;
const LAP = 2n ** 128n - 1n;
const MOST_ADDED = 2 ** 52;
const PROXY_DEPTH = 4;
const DECLINE_SECONDS = 30 * 86_400;
// Its weight in the chain's first 864,000 blocks.
const REGENT = { name: "blurt.regent", weight: 194_015_887_569_000n };

interface Witness extends FeeRates {
  name: string;
  signing: boolean;
  votes: bigint;
  /** The race for the backup place, which runs on `Schedule.clock`. */
  position: bigint;
  updated: bigint;
  due: bigint;
  /** Votes that `votes` and the race do not count yet. Within a round the clock stands still, so they can wait for its end. */
  added?: number;
}

interface Voter {
  /** Its own VESTS, then those proxied to it at each depth. */
  weights: bigint[];
  proxy: string;
  votes: string[];
}

export interface Schedule {
  clock: bigint;
  /** In the order in which they were created. */
  witnesses: Map<string, Witness>;
  /** Only the accounts that have taken part. */
  voters: Map<string, Voter>;
  /** When each request to give up voting takes effect. */
  declines: Map<string, number>;
}

// Look-ups and an order that only save time, so they are not stored.
const votedFor = new WeakMap<Voter["votes"], Witness[]>();
const rankings = new WeakMap<Schedule, Witness[]>();

export function firstSchedule(): Schedule {
  const schedule: Schedule = { clock: 0n, witnesses: new Map(), voters: new Map(), declines: new Map() };
  for (let index = 0; index < ROUND_BLOCKS; index++) witnessOf(schedule, `initblurt${index || ""}`);
  return schedule;
}

export function witnessOf({ witnesses }: Schedule, name: string): Witness {
  const witness = witnesses.get(name) ?? {
    name,
    signing: true,
    flat: 50,
    perKilobyte: 10,
    votes: 0n,
    position: 0n,
    updated: 0n,
    due: LAP,
    added: undefined,
  };
  witnesses.set(name, witness);
  return witness;
}

/** Must come before an account first votes, sets a proxy or becomes one. */
export function enrolVoter({ voters }: Schedule, name: string, vests: bigint): void {
  if (!voters.has(name)) voters.set(name, { weights: [vests, 0n, 0n, 0n, 0n], proxy: "", votes: [] });
}

export function changeWeight(schedule: Schedule, name: string, vests: bigint): void {
  const voter = schedule.voters.get(name);
  if (!voter) return;
  (voter.weights[0] as bigint) += vests;
  passOn(schedule, voter, [vests]);
}

export function vote(schedule: Schedule, name: string, witness: string, approve: boolean): void {
  const voter = schedule.voters.get(name) as Voter;
  const weight = name === REGENT.name ? REGENT.weight : sum(voter.weights);
  voter.votes = [...voter.votes.filter((other) => other !== witness), ...(approve ? [witness] : [])];
  settle(schedule, witnessOf(schedule, witness), approve ? weight : -weight);
}

export function setProxy(schedule: Schedule, name: string, proxy: string, dropsVotes = proxy !== ""): void {
  const voter = schedule.voters.get(name);
  if (!voter) return;
  const weights = [...voter.weights];
  passOn(
    schedule,
    voter,
    weights.map((weight) => -weight),
  );
  if (dropsVotes) voter.votes = [];
  voter.proxy = proxy;
  if (proxy) passOn(schedule, voter, weights);
}

export function decline({ declines }: Schedule, name: string, wanted: boolean, now: number): void {
  if (wanted) declines.set(name, now + DECLINE_SECONDS);
  else declines.delete(name);
}

export function applyDeclines(schedule: Schedule, now: number): void {
  for (const [name, due] of schedule.declines) {
    if (due > now) continue;
    setProxy(schedule, name, "", true);
    schedule.declines.delete(name);
  }
}

/** Draws the next round: the twenty with most votes, and the winner of the race. */
export function nextRoundRates(schedule: Schedule): FeeRates {
  const all = [...schedule.witnesses.values()];
  for (const witness of all) if (witness.added !== undefined) settle(schedule, witness);
  const round: Witness[] = [];
  for (const witness of ranked(schedule, all)) if (witness.signing && round.push(witness) === ROUND_BLOCKS - 1) break;
  const passed: Witness[] = [];
  while (round.length < ROUND_BLOCKS && passed.length < all.length) {
    let next: Witness | undefined;
    for (const witness of all) if ((!next || witness.due < next.due) && !passed.includes(witness)) next = witness;
    passed.push(next as Witness);
    if (next?.signing && !round.includes(next)) round.push(next);
  }
  const clock = (passed.at(-1) as Witness).due;
  const overflows = passed.some(({ votes }) => clock + lapTime(LAP, votes) > LAP);
  schedule.clock = overflows ? 0n : clock;
  for (const witness of overflows ? all : passed) {
    witness.position = 0n;
    witness.updated = schedule.clock;
    witness.due = schedule.clock + lapTime(LAP, witness.votes);
  }
  const median = (rate: keyof FeeRates): number =>
    Float64Array.from(round, (witness) => witness[rate]).sort()[round.length >> 1] ?? 0;
  return { flat: median("flat"), perKilobyte: median("perKilobyte") };
}

/** By votes. The last round's order nearly always holds. */
function ranked(schedule: Schedule, all: readonly Witness[]): Witness[] {
  const byVotes = (a: Witness, b: Witness): number => compare(b.votes, a.votes) || compare(a.name, b.name);
  const last = rankings.get(schedule);
  const order = last?.length === all.length ? last : [...all];
  if (order.some((witness, place) => place > 0 && byVotes(order[place - 1] as Witness, witness) > 0))
    order.sort(byVotes);
  rankings.set(schedule, order);
  return order;
}

function passOn(schedule: Schedule, voter: Voter, weights: readonly bigint[], depth = 0): void {
  const proxy = schedule.voters.get(voter.proxy);
  if (!proxy) {
    addVotes(schedule, voter.votes, sum(weights.slice(0, PROXY_DEPTH + 1 - depth)));
  } else if (depth < PROXY_DEPTH) {
    for (const [index, weight] of weights.slice(0, PROXY_DEPTH - depth).entries())
      (proxy.weights[index + depth + 1] as bigint) += weight;
    passOn(schedule, proxy, weights, depth + 1);
  }
}

function addVotes(schedule: Schedule, names: Voter["votes"], votes: bigint): void {
  const small = Number(votes);
  for (const witness of votedFor.getOrInsertComputed(names, () => names.map((name) => witnessOf(schedule, name)))) {
    const added = (witness.added ?? 0) + small;
    if (Math.abs(small) < MOST_ADDED && Math.abs(added) < MOST_ADDED) witness.added = added;
    else settle(schedule, witness, votes);
  }
}

/** Brings the witness's place in the race up to the clock, and then counts its new votes. */
function settle({ clock }: Schedule, witness: Witness, more?: bigint): void {
  witness.position = wrapped(witness.position + witness.votes * (clock - witness.updated));
  witness.updated = clock;
  witness.votes += BigInt(witness.added ?? 0);
  if (more) witness.votes += more;
  witness.added = undefined;
  const due = wrapped(clock + lapTime(LAP - witness.position, witness.votes));
  witness.due = due < clock ? LAP : due;
}

function wrapped(value: bigint): bigint {
  return value >= 0n && value <= LAP ? value : value & LAP;
}

// Without the genesis file, an account can seem to hold less than nothing.
function lapTime(distance: bigint, votes: bigint): bigint {
  return votes > 0n ? distance / (votes + 1n) : distance;
}

function sum(values: readonly bigint[]): bigint {
  return values.reduce((total, value) => total + value, 0n);
}

function compare<Value>(a: Value, b: Value): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

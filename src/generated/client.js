import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { createParser } from "eventsource-parser";
import { ed25519 } from "@noble/curves/ed25519.js";
// src/events/operations.ts
const SENDER = ["from", "sender"];
const RECEIVER = ["to", "receiver"];
const OWNER = ["account", "owner"];
const TRANSFER = {
	parties: [SENDER, RECEIVER],
	amount: "amount",
	memo: "memo"
};
const POST_PAYOUT = {
	amount: "blurt_payout",
	vesting: "vesting_payout",
	post: ["author", "permlink"]
};
const POWER_DOWN_FILL = {
	parties: [["to_account", "receiver"]],
	counterparty: "from_account"
};
const RULES = {
	transfer: {
		id: 1,
		...TRANSFER
	},
	transfer_to_savings: {
		id: 2,
		...TRANSFER
	},
	transfer_from_savings: {
		id: 3,
		...TRANSFER,
		requestId: "request_id"
	},
	cancel_transfer_from_savings: {
		id: 4,
		parties: [SENDER],
		requestId: "request_id"
	},
	fill_transfer_from_savings: {
		id: 5,
		...TRANSFER,
		parties: [RECEIVER],
		counterparty: "from",
		requestId: "request_id"
	},
	transfer_to_vesting: {
		id: 6,
		parties: [SENDER, RECEIVER],
		amount: "amount",
		variant: {
			when: (body) => body.to === "",
			parties: [SENDER, ["from", "receiver"]],
			amount: "amount"
		}
	},
	withdraw_vesting: {
		id: 7,
		parties: [OWNER],
		vesting: "vesting_shares"
	},
	fill_vesting_withdraw: {
		id: 8,
		...POWER_DOWN_FILL,
		amount: "deposited",
		vesting: "withdrawn",
		variant: {
			when: (body) => String(body.deposited).endsWith(" VESTS"),
			...POWER_DOWN_FILL,
			vesting: "deposited"
		}
	},
	delegate_vesting_shares: {
		id: 9,
		parties: [["delegator", "delegator"], ["delegatee", "delegatee"]],
		vesting: "vesting_shares"
	},
	return_vesting_delegation: {
		id: 10,
		parties: [OWNER],
		vesting: "vesting_shares"
	},
	claim_reward_balance: {
		id: 11,
		parties: [OWNER],
		amount: "reward_blurt",
		vesting: "reward_vests"
	},
	interest: {
		id: 12,
		parties: [["owner", "owner"]],
		amount: "interest"
	},
	author_reward: {
		id: 13,
		parties: [["author", "author"]],
		...POST_PAYOUT
	},
	curation_reward: {
		id: 14,
		parties: [["curator", "curator"]],
		vesting: "reward",
		post: ["comment_author", "comment_permlink"]
	},
	comment_benefactor_reward: {
		id: 15,
		parties: [["benefactor", "beneficiary"]],
		...POST_PAYOUT
	},
	escrow_transfer: {
		id: 16,
		onRequest: true,
		parties: [SENDER, RECEIVER],
		amount: "blurt_amount"
	},
	escrow_approve: {
		id: 17,
		onRequest: true,
		parties: [SENDER, RECEIVER]
	},
	escrow_dispute: {
		id: 18,
		onRequest: true,
		parties: [SENDER, RECEIVER]
	},
	escrow_release: {
		id: 19,
		onRequest: true,
		parties: [SENDER, ["receiver", "receiver"]],
		amount: "blurt_amount"
	},
	proposal_pay: {
		id: 20,
		onRequest: true,
		parties: [["receiver", "receiver"]],
		amount: "payment"
	}
};
const OPERATIONS = RULES;
const OP_TYPES = Object.keys(RULES);
const DEFAULT_OP_TYPES = OP_TYPES.filter((type) => !OPERATIONS[type].onRequest);
/** The types that have totals. */
const REWARD_TYPES = [
	"author_reward",
	"curation_reward",
	"comment_benefactor_reward",
	"claim_reward_balance"
];
const OP_TYPE_NAMES = new Set(OP_TYPES);
const REWARD_TYPE_NAMES = new Set(REWARD_TYPES);
function isOpType(name) {
	return OP_TYPE_NAMES.has(name);
}
function isRewardType(name) {
	return REWARD_TYPE_NAMES.has(name);
}
// src/proofs/hash.ts
const portableHash = (data) => bytesToHex(sha256(typeof data === "string" ? utf8ToBytes(data) : data));
const ZERO_HASH = "0".repeat(64);
/** Something that an operator sent is not what the trusted keys have signed. */
var ProofError = class extends Error {
	name = "ProofError";
};
/** Preimages join hashes as text, so one of another length could shift what follows it. */
function requireHash(value) {
	if (typeof value === "string" && /^[0-9a-f]{64}$/.test(value)) return value;
	throw new ProofError("a hash is malformed");
}
/** From the base64 that REST gives. */
function unpackPath(base64 = "") {
	if (!/^[A-Za-z0-9+/]*={0,2}$/.test(base64) || base64.length % 4 !== 0) throw new ProofError("a path is malformed");
	return (bytesToHex(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))).match(/.{1,64}/g) ?? []).map(requireHash);
}
// src/events/amounts.ts
const BLURT = {
	symbol: "BLURT",
	decimals: 3,
	pattern: /^(?:0|[1-9]\d{0,23})\.\d{3} BLURT$/
};
const VESTS = {
	symbol: "VESTS",
	decimals: 6,
	pattern: /^(?:0|[1-9]\d{0,23})\.\d{6} VESTS$/
};
/** "1.500 BLURT" gives "1.500". Anything but an amount of this asset gives undefined. */
function parseAmount(value, asset) {
	return typeof value === "string" && asset.pattern.test(value) ? value.slice(0, -asset.symbol.length - 1) : void 0;
}
/** A decimal that has all of its asset's places, as a count of the smallest unit. */
function toUnits(decimal) {
	return decimal === null ? 0n : BigInt(decimal.replace(".", ""));
}
function fromUnits(units, { decimals }) {
	if (units < 0n) return `-${fromUnits(-units, { decimals })}`;
	const digits = `${units}`;
	const whole = digits.length - decimals;
	return whole > 0 ? `${digits.slice(0, whole)}.${digits.slice(whole)}` : `0.${digits.padStart(decimals, "0")}`;
}
// src/ledger/balances.ts
/** What an account holds, under the node's own names where it has one. Stored data relies on the order. */
const BALANCES = {
	balance: BLURT,
	savings_balance: BLURT,
	reward_blurt_balance: BLURT,
	pending_savings_balance: BLURT,
	escrow_balance: BLURT,
	vesting_shares: VESTS,
	reward_vesting_balance: VESTS,
	delegated_vesting_shares: VESTS,
	received_vesting_shares: VESTS
};
const FIELDS = Object.keys(BALANCES);
/** Delegations are only lent, so they are no part of what is owned. */
const OWNED_FIELDS = FIELDS.filter((field) => !/^(delegated|received)_/.test(field));
new Map(OWNED_FIELDS.map((field) => [field, BALANCES[field]]));
/** Those that `get_accounts` reports. */
const NODE_FIELDS = FIELDS.filter((field) => !/^(pending|escrow)_/.test(field));
const ZEROS = Object.fromEntries(FIELDS.map((field) => [field, 0n]));
function noBalances() {
	return { ...ZEROS };
}
/** `changes` plus so many times `more`, without what comes to nothing. */
function plus(changes, more = {}, times = 1n) {
	const sum = {};
	for (const field of FIELDS) {
		const added = more[field];
		const units = added ? (changes[field] ?? 0n) + times * added : changes[field] ?? 0n;
		if (units !== 0n) sum[field] = units;
	}
	return sum;
}
/** A vesting rate is BLURT for one VESTS, as an integer with so many decimal places. */
const RATE = { decimals: 12 };
const RATE_SCALE = 10n ** BigInt(RATE.decimals + VESTS.decimals - BLURT.decimals);
const HALF = RATE_SCALE / 2n;
function rateOf(blurt, vests) {
	return blurt * RATE_SCALE / vests;
}
/** To the nearest 0.001 BLURT, and the same for a negative amount as for a positive one. */
function worthOf(vests, rate) {
	if (vests === 0n) return 0n;
	return (vests * rate + (vests < 0n ? -HALF : HALF)) / RATE_SCALE;
}
// src/client/blurt-power.ts
/** VESTS as Blurt Power, rounded as the ledger does. `vestingRate` is an answer's `vesting_rate`. */
function toBlurtPower(vests, vestingRate) {
	return fromUnits(worthOf(unitsOf("vests", vests, VESTS), unitsOf("vestingRate", vestingRate, RATE)), BLURT);
}
function unitsOf(name, decimal, { decimals }) {
	if (new RegExp(`^-?\\d+\\.\\d{${decimals}}$`).test(decimal)) return toUnits(decimal);
	throw new TypeError(`${name} must be a decimal with ${decimals} places and no symbol, as the API gives it`);
}
// src/events/time.ts
const DAY_SECONDS = 86400;
const HOUR_SECONDS = 3600;
const NODE_TIME = /^\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d$/;
const TYPED_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:Z|([+-])(\d\d)(?::?(\d\d))?)?)?$/i;
const dayTexts = /* @__PURE__ */ new Map();
const MOST_DAYS_KEPT = 1e4;
const padded = (value) => String(value).padStart(2, "0");
const MINUTES = Array.from({ length: 1440 }, (_, at) => `${padded(Math.floor(at / 60))}:${padded(at % 60)}:`);
const SECONDS = Array.from({ length: 60 }, (_, at) => `${padded(at)}Z`);
/** Unix seconds as "2020-07-04T00:00:03Z". */
function formatTime(seconds) {
	const day = Math.floor(seconds / DAY_SECONDS);
	let date = dayTexts.get(day);
	if (date === void 0) {
		if (dayTexts.size >= MOST_DAYS_KEPT) dayTexts.clear();
		date = (/* @__PURE__ */ new Date(day * DAY_SECONDS * 1e3)).toISOString().slice(0, -13);
		dayTexts.set(day, date);
	}
	const time = Math.floor(seconds - day * DAY_SECONDS);
	return `${date}${MINUTES[Math.floor(time / 60)]}${SECONDS[time % 60]}`;
}
/** A node's time, which is UTC without a zone, in Unix seconds; undefined if it is none. */
function parseNodeTime(value) {
	if (typeof value !== "string" || !NODE_TIME.test(value)) return void 0;
	const seconds = secondsOf(value);
	return Number.isNaN(seconds) ? void 0 : seconds;
}
let latestDay = {
	date: 19700101,
	seconds: 0
};
/** A well-formed UTC time, with or without its Z, in Unix seconds. NaN if there is no such day. */
function secondsOf(time) {
	const date = twoDigits(time, 0) * 1e6 + twoDigits(time, 2) * 1e4 + twoDigits(time, 5) * 100 + twoDigits(time, 8);
	if (date !== latestDay.date) {
		const midnight = new Date(time.slice(0, 10));
		if (midnight.getUTCDate() !== twoDigits(time, 8)) return NaN;
		latestDay = {
			date,
			seconds: midnight.getTime() / 1e3
		};
	}
	return latestDay.seconds + twoDigits(time, 11) * HOUR_SECONDS + twoDigits(time, 14) * 60 + twoDigits(time, 17);
}
function twoDigits(text, at) {
	return (text.charCodeAt(at) - 48) * 10 + text.charCodeAt(at + 1) - 48;
}
/** Whether a typed time is a bare date, a time of day with no offset, or one with an offset. */
function spellingOf(text) {
	const parts = TYPED_TIME.exec(text.trim());
	if (!parts?.[2]) return "date";
	return parts[5] || /z$/i.test(parts[0]) ? "absolute" : "local";
}
/** ISO-8601 as people write it, in Unix seconds with any fraction. No zone means UTC; a bare date, its midnight. */
function parseTypedTime(text) {
	const parts = TYPED_TIME.exec(text.trim());
	if (!parts) return void 0;
	const [, date, minute = "00:00", second = "00", digits = "0", sign, zoneHours = "0", zoneMinutes = "0"] = parts;
	const local = parseNodeTime(`${date}T${minute}:${second}`);
	if (local === void 0 || Number(zoneHours) > 23 || Number(zoneMinutes) > 59) return void 0;
	const offset = (Number(zoneHours) * 3600 + Number(zoneMinutes) * 60) * (sign === "-" ? -1 : 1);
	const fraction = /[1-9]/.test(digits) ? Math.min(Math.max(Number(`0.${digits}`), 1e-4), .9999) : 0;
	return local - offset + fraction;
}
const ALL_TIME = {
	from: Number.NEGATIVE_INFINITY,
	to: Number.POSITIVE_INFINITY
};
/** UTC days since 1970. */
function dayOf(seconds) {
	return Math.floor(seconds / DAY_SECONDS);
}
// src/contract/answers.ts
function addUp(parts) {
	const total = (type) => {
		let [amount, vesting, count] = [
			0n,
			0n,
			0
		];
		for (const part of parts) {
			if (part.type !== type) continue;
			amount += part.amount;
			vesting += part.vesting;
			count += part.count;
		}
		return {
			amount: fromUnits(amount, BLURT),
			symbol: "BLURT",
			vesting_amount: fromUnits(vesting, VESTS),
			vesting_symbol: "VESTS",
			count
		};
	};
	const { vesting_amount, vesting_symbol, count } = total("curation_reward");
	return {
		author_reward: Object.assign(total("author_reward"), { uncredited_amount: addUncredited(parts) }),
		curation_reward: {
			vesting_amount,
			vesting_symbol,
			count
		},
		comment_benefactor_reward: total("comment_benefactor_reward"),
		claim_reward_balance: total("claim_reward_balance")
	};
}
function addUncredited(parts) {
	let units = 0n;
	for (const { type, amount, uncredited } of parts) {
		if (type !== "author_reward" || amount === 0n) continue;
		if (uncredited === void 0) return null;
		units += uncredited;
	}
	return fromUnits(units, BLURT);
}
/** The ends of a period that were asked for. */
function describePeriod({ from, to }) {
	return {
		...Number.isFinite(from) && { from: formatTime(from) },
		...Number.isFinite(to) && { to: formatTime(to) }
	};
}
// src/events/zone.ts
const OFFSET = /([+-])(\d\d):(\d\d)(?::(\d\d))?$/;
const MOST_KEPT_DAYS = 1e4;
const zones = /* @__PURE__ */ new Map();
/** A time zone. A "local" time is what its clocks show, in seconds since they showed the start of 1970. */
var Zone = class Zone {
	name;
	clock;
	static UTC = new Zone("UTC");
	offsetsAtMidnight = /* @__PURE__ */ new Map();
	constructor(name, clock) {
		this.name = name;
		this.clock = clock;
	}
	/** By its IANA name, in any letter case. Undefined if there is none. */
	static named(typed) {
		const key = typed.trim().toLowerCase().replaceAll(" ", "_");
		if (key === "utc") return Zone.UTC;
		if (zones.has(key) || !key.includes("/")) return zones.get(key);
		try {
			const clock = new Intl.DateTimeFormat("en", {
				timeZone: key,
				timeZoneName: "longOffset"
			});
			return zones.set(key, new Zone(clock.resolvedOptions().timeZone, clock)).get(key);
		} catch {
			return;
		}
	}
	local(seconds) {
		if (!this.clock) return seconds;
		const day = dayOf(seconds);
		const offset = this.offsetOnDay(day);
		return seconds + (offset === this.offsetOnDay(day + 1) ? offset : this.offsetAt(seconds));
	}
	/** Local days since 1970. */
	dayOf(seconds) {
		return dayOf(this.local(seconds));
	}
	/** When the clocks show this, earliest first: never if they skip it, and twice if they are put back over it. */
	momentsOf(local) {
		const day = dayOf(local);
		return [.../* @__PURE__ */ new Set([this.offsetOnDay(day - 1), this.offsetOnDay(day + 2)])].map((offset) => local - offset).filter((moment) => this.local(moment) === local);
	}
	/** The first moment of a local day, which in some zones may lack its midnight. */
	startOfDay(day) {
		const midnight = day * DAY_SECONDS;
		return this.clock ? this.momentsOf(midnight)[0] ?? midnight - this.offsetOnDay(day - 1) : midnight;
	}
	/** As "2021-04-06T00:00:00", without an offset. */
	format(seconds) {
		return formatTime(this.local(seconds)).slice(0, -1);
	}
	offsetOnDay(day) {
		const kept = this.offsetsAtMidnight;
		if (kept.size > MOST_KEPT_DAYS) kept.clear();
		if (!kept.has(day)) kept.set(day, this.offsetAt(day * DAY_SECONDS));
		return kept.get(day);
	}
	offsetAt(seconds) {
		const [, sign, hours = 0, minutes = 0, rest = 0] = OFFSET.exec(this.clock?.format(seconds * 1e3) ?? "") ?? [];
		return (sign === "-" ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(rest));
	}
};
// src/contract/errors.ts
/** A request that gets no answer. The message is safe to show the caller; each transport has its code for the reason. */
var RequestError = class extends Error {
	reason;
	constructor(reason, message) {
		super(message);
		this.reason = reason;
	}
};
function invalid(field, problem) {
	return new RequestError("invalid", `invalid ${field}: ${problem}`);
}
// src/events/event.ts
/** The most that the store holds as a block number or a place in a block. */
const MAX_INT32 = 2 ** 31 - 1;
const TRANSACTION_ID = /^[0-9a-f]{40}$/;
/** The `trx_in_block` of what happens at the end of a block. */
const NO_TRANSACTION = 2 ** 32 - 1;
/** `virtual_op` alone does not tell: it has 16 bits, so the 65,536th virtual operation of a block has 0 too. */
function isSigned$1(applied) {
	return applied.virtual_op === 0 && applied.trx_in_block !== NO_TRANSACTION;
}
// src/events/names.ts
const SEGMENT = /^[a-z][a-z0-9-]+[a-z0-9]$/;
/** A name as someone typed it, in the chain's spelling; undefined if no account can have it. */
function normalizeAccount(typed) {
	if (typed.length <= 16 && SEGMENT.test(typed)) return typed;
	const name = typed.trim().replace(/^@/, "").replace(/[A-Z]/g, (letter) => letter.toLowerCase());
	return name.length <= 16 && name.split(".").every((segment) => SEGMENT.test(segment)) ? name : void 0;
}
// src/contract/request.ts
const HISTORY_FIELDS = [
	"account",
	"from",
	"to",
	"limit",
	"cursor",
	"op_types",
	"counterparty",
	"interval"
];
const MAX_NAMES = 32;
function parseAccount(typed, field = "account") {
	if (typed == null) throw invalid(field, "it is required");
	const account = normalizeAccount(typed);
	if (account) return account;
	throw invalid(field, "expected a Blurt account name of 3 to 16 letters, digits, hyphens and dots");
}
function parseCounterparty(typed) {
	return typed == null ? void 0 : parseAccount(typed, "counterparty");
}
function parsePeriod(request, maxRangeDays, zone = Zone.UTC) {
	const from = parseTime("from", request.from, zone) ?? Number.NEGATIVE_INFINITY;
	const to = parseTime("to", request.to, zone) ?? Number.POSITIVE_INFINITY;
	if (from > to) throw invalid("from", "it is after to");
	const longest = maxRangeDays * DAY_SECONDS + (zone === Zone.UTC ? 0 : 2 * HOUR_SECONDS);
	if (Number.isFinite(to - from) && to - from > longest) throw invalid("date range", `from and to are more than ${maxRangeDays} days apart`);
	return {
		from: Math.ceil(from),
		to: Math.ceil(to)
	};
}
/** A date or time without an offset is read in the zone. */
function parseTime(field, typed, zone = Zone.UTC) {
	if (typed == null) return void 0;
	const seconds = parseTypedTime(typed);
	if (seconds === void 0) throw invalid(field, "expected a real ISO-8601 date or time, such as 2026-05-01 or 2026-05-01T12:00:00Z");
	const spelling = zone === Zone.UTC ? "absolute" : spellingOf(typed);
	if (spelling === "absolute") return seconds;
	if (spelling === "date") return zone.startOfDay(dayOf(seconds));
	const [moment, again] = zone.momentsOf(Math.floor(seconds));
	if (moment !== void 0 && again === void 0) return moment + (seconds - Math.floor(seconds));
	const problem = moment === void 0 ? "skip that time" : "show that time twice";
	throw invalid(field, `the clocks in ${zone.name} ${problem}; add its offset, such as +01:00`);
}
function parseLimit(limit, { defaultLimit, maxLimit }) {
	if (limit != null && !(Number.isInteger(limit) && limit >= 1)) throw invalid("limit", "expected a whole number from 1");
	return Math.min(limit ?? defaultLimit, maxLimit);
}
function parseOpTypes(typed, defaults = DEFAULT_OP_TYPES) {
	return parseNames("op_types", typed, OP_TYPES) ?? defaults;
}
/** Some of a fixed list, or undefined if none is named. */
function parseNames(field, typed, known) {
	if (!typed?.length) return void 0;
	const most = Math.max(MAX_NAMES, known.length);
	if (typed.length > most) throw invalid(field, `it has more than ${most} entries`);
	const names = [...new Set(typed.map((name) => name.trim().toLowerCase()))];
	const unknown = names.find((name) => !known.includes(name));
	if (unknown === void 0) return names;
	throw invalid(field, `unknown type ${JSON.stringify(unknown.slice(0, 40))}`);
}
// src/contract/watched.ts
const MAX_ACCOUNTS = 1e3;
/** Each once. The default limit is that of one stream. */
function parseAccounts(names, most = MAX_ACCOUNTS) {
	if (!Array.isArray(names)) throw invalid("accounts", "expected a list of names");
	if (names.length < 1 || names.length > most) throw invalid("accounts", `expected 1 to ${most} names, not ${names.length}`);
	return [...new Set(names.map((name, index) => parseAccount(name, `accounts[${index}]`)))];
}
// src/contract/owner.ts
function parseZone(typed) {
	const zone = typed == null ? Zone.UTC : Zone.named(typed);
	if (zone) return zone;
	throw invalid("timezone", "expected an IANA name, such as Europe/London, or UTC");
}
// src/contract/series.ts
const INTERVALS = [
	"day",
	"week",
	"month"
];
function parseInterval(typed) {
	const interval = INTERVALS.find((name) => name === (typed ?? "day").trim().toLowerCase());
	if (interval) return interval;
	throw invalid("interval", "expected day, week or month");
}
/** A week starts on Monday. */
function startOfInterval(seconds, interval, zone = Zone.UTC) {
	const day = zone.dayOf(seconds);
	const date = /* @__PURE__ */ new Date(day * DAY_SECONDS * 1e3);
	return zone.startOfDay(day - {
		day: 0,
		week: (date.getUTCDay() + 6) % 7,
		month: date.getUTCDate() - 1
	}[interval]);
}
/** Oldest first, and only the intervals that have a reward. */
function toSeries(rewards, interval) {
	const intervals = /* @__PURE__ */ new Map();
	for (const { seconds, parts } of rewards) {
		const start = startOfInterval(seconds, interval);
		if (!intervals.has(start)) intervals.set(start, []);
		intervals.get(start)?.push(...parts);
	}
	return [...intervals].sort(([a], [b]) => a - b).map(([start, parts]) => ({
		start: formatTime(start),
		totals: addUp(parts)
	}));
}
// src/ledger/event-effects.ts
/** `filled` matters only where `dependsOnFill` says so. */
function effectOf(event, filled) {
	const own = event.counterparty === event.account;
	switch (event.op_type) {
		case "author_reward":
		case "curation_reward":
		case "comment_benefactor_reward":
		case "interest":
		case "proposal_pay": return "earned";
		case "transfer":
		case "transfer_to_savings":
		case "transfer_to_vesting":
		case "fill_transfer_from_savings":
		case "fill_vesting_withdraw":
		case "escrow_release": return own ? "moved_within" : event.role === "sender" ? "moved_out" : "moved_in";
		case "claim_reward_balance": return "moved_within";
		case "escrow_transfer": return event.role === "sender" ? "moved_within" : "announced";
		case "transfer_from_savings": return filled && dependsOnFill(event) ? "moved_out" : "announced";
		case "cancel_transfer_from_savings":
		case "withdraw_vesting":
		case "delegate_vesting_shares":
		case "return_vesting_delegation":
		case "escrow_approve":
		case "escrow_dispute": return "announced";
	}
}
/** A savings withdrawal to someone else. Its fill is in the receiver's history alone, so the request stands for it. */
function dependsOnFill(event) {
	return event.op_type === "transfer_from_savings" && event.role === "sender" && event.counterparty !== event.account;
}
/** Whether a savings withdrawal was paid. A request's id is used again, so what ends it first counts. */
async function wasFilled({ account, counterparty }, findFirst) {
	const lastBlock = Number.POSITIVE_INFINITY;
	const cancel = await findFirst({
		type: "cancel_transfer_from_savings",
		account,
		lastBlock
	});
	return await findFirst({
		type: "fill_transfer_from_savings",
		account: counterparty,
		counterparty: account,
		lastBlock: cancel ? cancel.block_num - 1 : lastBlock
	}) !== void 0;
}
// src/client/errors.ts
const INVALID_PARAMS = -32602;
const UNAVAILABLE = -32603;
/** `code` is a JSON-RPC error code. -32602 means that the request was malformed; others, that no source could answer. */
var WalletHistoryError = class extends Error {
	name = "WalletHistoryError";
	code;
	reason;
	/** The longest period that the indexer serves, if it refused a longer one. */
	maxDays;
	constructor(code, message, options = {}) {
		super(message, options);
		this.code = code;
		this.reason = options.reason ?? "unavailable";
		this.maxDays = options.maxDays;
	}
};
/** A failure that the client itself finds. */
function failure(reason, message, options) {
	return new WalletHistoryError(reason === "malformed" ? INVALID_PARAMS : UNAVAILABLE, message, {
		...options,
		reason
	});
}
function failedAs(error, ...reasons) {
	return error instanceof WalletHistoryError && reasons.includes(error.reason);
}
function toClientError(cause) {
	if (cause instanceof WalletHistoryError) return cause;
	return failure(cause instanceof RequestError ? "malformed" : "unavailable", cause.message, { cause });
}
/** What an indexer, a node or a gateway answered in place of a result. */
function replyFailure(status, error, options) {
	const code = error?.code ?? UNAVAILABLE;
	const message = String(error?.message ?? `no usable reply (HTTP ${status})`);
	const [, days] = /more than ([1-9]\d*) days apart/.exec(message) ?? [];
	const maxDays = days ? Number(days) : void 0;
	return new WalletHistoryError(code, message, {
		...options,
		reason: reasonOf(status, code, message),
		maxDays
	});
}
function reasonOf(status, code, message) {
	if (status === 429 || code === 429) return "rate-limited";
	if (code === INVALID_PARAMS || code === -32700) return "malformed";
	if (/rate.?limit/i.test(message)) return "rate-limited";
	if (code === -32600) return "malformed";
	if (code === -32601 || message.includes("Could not find API")) return "unknown-method";
	if (message.startsWith("history incomplete")) return "incomplete";
	if (message.startsWith("server busy")) return "busy";
	return /limit/i.test(message) && !/rate/i.test(message) ? "over-limit" : "unavailable";
}
/** Runtimes quote the URL in their errors, and it may hold a password or a key. */
function withoutUrl(error) {
	const { name = "Error", code, cause } = error ?? {};
	const known = [cause?.code, code].find((value) => typeof value === "string");
	return Object.assign(new Error(known ?? "the request failed"), {
		name,
		code: known
	});
}
// src/proofs/event-ids.ts
/** Its block, the hash of its content, and how many identical events follow it in the block. */
const EVENT_ID = /^([1-9]\d{0,8})-[0-9a-f]{32}-\d{1,9}$/;
/** An event's id without its count, and so the same for identical events. */
function stemOf(event, hashOf) {
	const content = [
		event.account,
		event.role,
		event.op_type,
		event.trx_id,
		event.amount,
		event.vesting_amount,
		event.counterparty,
		event.op_type === "fill_transfer_from_savings" ? null : event.memo,
		event.author,
		event.permlink,
		event.request_id
	];
	return `${event.block_num}-${hashOf(JSON.stringify(content)).slice(0, 32)}`;
}
/** Give it each block's events from the newest. Identical ones are counted; no filter can part them. */
function idCounter(hashOf) {
	const counts = /* @__PURE__ */ new Map();
	let [lastBlock, lastStem] = [0, ""];
	return (event) => {
		const stem = stemOf(event, hashOf);
		if (lastBlock === event.block_num) counts.set(lastStem, (counts.get(lastStem) ?? 0) + 1);
		else if (counts.size > 0) counts.clear();
		lastBlock = event.block_num;
		lastStem = stem;
		return `${stem}-${counts.size > 0 ? counts.get(stem) ?? 0 : 0}`;
	};
}
/** The same, giving each event with its id. */
function identifier(hashOf = portableHash) {
	const idOf = idCounter(hashOf);
	return (event) => ({
		...event,
		id: idOf(event)
	});
}
function blockOfId(field, id) {
	const [, block] = EVENT_ID.exec(id) ?? [];
	if (!block) throw invalid(field, "expected the id of an event, or a block number");
	return Number(block);
}
/** Going on from somewhere near could credit a deposit twice or never, so the reader must decide. */
function unknownPlace(field, block, owner) {
	const advice = `if a repair has changed it, compare that block with what you have handled, and go on from ${block}`;
	return invalid(field, `block ${block} has no event ${owner ? `of ${owner} ` : ""}with that id; ${advice}`);
}
// src/events/direction.ts
const DIRECTIONS = {
	sender: "out",
	delegator: "out",
	receiver: "in",
	delegatee: "in",
	author: "in",
	curator: "in",
	beneficiary: "in"
};
/** But for interest, an owner's events move funds between the account's own balances, and so have none. */
function directionOf(type, role) {
	return type === "interest" ? "in" : DIRECTIONS[role];
}
// src/client/source.ts
function isSelected(event, { types, counterparty, direction, memo }) {
	return types.includes(event.op_type) && (!counterparty || event.counterparty === counterparty) && (!direction || directionOf(event.op_type, event.role) === direction) && (!memo || event.memo === memo);
}
/** Whether a period ends too long after a source's last block, of this time, for an answer to pass as whole. */
function endsBeyond({ to }, lastTime, now, slackSeconds = 0) {
	return Number.isFinite(to) && Math.min(to, now) - lastTime > Math.max(600, slackSeconds);
}
/** The bookmark after these items, which followed `from`. */
function bookmarkAfter(items, from) {
	const block = items[items.length - 1].block_num;
	return {
		block,
		skip: items.filter((item) => item.block_num === block).length + (from?.block === block ? from.skip : 0)
	};
}
function formatBookmark(account, { block, skip, entry }) {
	return [
		account,
		block,
		skip,
		entry
	].join("_");
}
function parseBookmark(account, cursor) {
	const [, owner, block, skip, entry] = /^([^_]+)_(\d{1,9})_(\d{1,9})_(\d{0,10})$/.exec(cursor) ?? [];
	if (owner !== account) throw invalid("cursor", "pass the next_cursor of an earlier page of this account, unchanged, or the id of an event");
	return {
		block: Number(block),
		skip: Number(skip),
		entry: entry ? Number(entry) : void 0
	};
}
// src/client/event-cursor.ts
const FIRST_READ = 8;
function unknownEvent() {
	return invalid("cursor", "no event of this account has that id");
}
/** Where a page's `next_cursor` points, or the place just below an event, which need not match the query. */
async function bookmarkOf(source, query, cursor) {
	if (!EVENT_ID.test(cursor)) return parseBookmark(query.account, cursor);
	const { account, period } = query;
	const block = blockOfId("cursor", cursor);
	for (const searched of [period, ALL_TIME]) {
		const passed = await readDownTo(source, {
			account,
			types: OP_TYPES,
			period: searched
		}, block, cursor);
		if (!passed) continue;
		return {
			block,
			skip: passed.filter((event) => {
				const seconds = secondsOf(event.timestamp);
				return isSelected(event, query) && seconds >= period.from && seconds < period.to;
			}).length
		};
	}
	throw unknownEvent();
}
/** A block's events from its newest down to this one, if it is there. */
async function readDownTo(source, query, block, id) {
	for (let limit = FIRST_READ;; limit *= FIRST_READ) {
		const { items, next } = await source.page(query, {
			block,
			skip: 0
		}, limit);
		const place = items.findIndex((event) => event.id === id);
		if (place >= 0) return items.slice(0, place + 1);
		if (next?.block !== block) return void 0;
	}
}
// src/contract/cursor.ts
/** The checksum ties a cursor to its account and catches a damaged one. It is no secret, and need not be. */
function encodeCursor(account, { block, seq }) {
	const text = `1.${block}.${seq}.`;
	return btoa(text + checksum(text + account)).replace(/=+$/, "");
}
function checksum(text) {
	let hash = 0x811c9dc5;
	for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 16777619);
	return hash >>> 0;
}
// src/client/long-periods.ts
var LongPeriods = class {
	/** Each indexer has its own, which it names when it refuses a period. */
	maxDays = Number.POSITIVE_INFINITY;
	/** Events and rewards: `read` is given the period in pieces that the indexer takes. */
	inPieces(period, status, read) {
		return this.withinLimit(period, async (maxDays) => read(maxDays ? splitPeriod(period, maxDays, await status()) : [period]));
	}
	/**
	* Only the indexer can make a ledger's cursor, so a page cannot end where a piece does. It is read with no start, which
	* has no limit. The first day is read on its own, because a period that starts within a day has only a part of its pay.
	*/
	ledgerPage(period, read) {
		return this.withinLimit(period, async (maxDays) => {
			if (!maxDays) return read(period);
			const midnight = startOfInterval(period.from, "day") + DAY_SECONDS;
			const page = await read({
				...period,
				from: ALL_TIME.from
			});
			const later = page.items.filter(({ timestamp }) => secondsOf(timestamp) >= midnight);
			if (later.length === page.items.length) return page;
			const first = await read({
				...period,
				to: midnight
			}, page.items.length - later.length);
			return {
				...first,
				items: [...later, ...first.items],
				indexer: commonCover([page, first])
			};
		});
	}
	/** It is read with no end, which has no limit, and its last interval on its own. */
	balanceSeries(period, interval, zone, read) {
		return this.withinLimit(period, async (maxDays) => {
			if (!maxDays) return read(period);
			const from = Math.max(period.from, startOfInterval(period.to - 1, interval, zone));
			const [onwards, last] = await Promise.all([read({
				...period,
				to: ALL_TIME.to
			}), read({
				...period,
				from
			})]);
			const series = [...onwards.series.filter(({ start }) => secondsOf(start) < from), ...last.series];
			const earlier = onwards.days_without_price?.filter((day) => secondsOf(`${day}T00:00:00`) < Math.min(from, zone.local(from)));
			const unpriced = earlier && { days_without_price: [.../* @__PURE__ */ new Set([...earlier, ...last.days_without_price ?? []])] };
			return {
				...last,
				...describePeriod(period),
				...unpriced,
				series,
				indexer: commonCover([onwards, last])
			};
		});
	}
	/** `read` is given the indexer's limit only if the period is over it. */
	async withinLimit(period, read) {
		const [{ maxDays }, length] = [this, period.to - period.from];
		try {
			return await read(Number.isFinite(length) && length > maxDays * 86400 ? maxDays : void 0);
		} catch (error) {
			if (!failedAs(error, "malformed") || !error.maxDays || error.maxDays >= maxDays) throw error;
			this.maxDays = error.maxDays;
			return this.withinLimit(period, read);
		}
	}
};
/**
* Newest first, and at least one. The time before the first block and after the present costs no requests; a little
* of each is kept, so that the indexer still refuses what it does not cover.
*/
function splitPeriod(period, maxDays, status) {
	const within = (seconds) => Math.min(Math.max(seconds, period.from), period.to);
	const from = within(secondsOf(status.first_time) - HOUR_SECONDS);
	let to = within(secondsOf(status.indexed_time) + status.lag_seconds + HOUR_SECONDS);
	const pieces = [];
	do {
		pieces.push({
			from: Math.max(from, to - maxDays * DAY_SECONDS),
			to
		});
		to -= maxDays * DAY_SECONDS;
	} while (to > from);
	return pieces;
}
/** The blocks that all of these answers are exact for. */
function commonCover(answers) {
	return {
		first_block: Math.max(...answers.map(({ indexer }) => indexer.first_block)),
		indexed_block: Math.min(...answers.map(({ indexer }) => indexer.indexed_block))
	};
}
function partsOf(totals) {
	return REWARD_TYPES.map((type) => {
		const total = totals[type];
		const amount = toUnits("amount" in total ? total.amount : null);
		const uncredited = "uncredited_amount" in total && total.uncredited_amount ? toUnits(total.uncredited_amount) : void 0;
		return {
			type,
			count: total.count,
			amount,
			vesting: toUnits(total.vesting_amount),
			uncredited
		};
	});
}
// src/client/positions.ts
/** Joins the pages. The first is asked for with no `cursor` at all, because release 0.2.0 refuses that parameter. */
async function readPositions(readPage) {
	let { next_cursor: cursor, ...whole } = await readPage({});
	const lists = whole;
	while (cursor) {
		const page = await readPage({ cursor }).catch((cause) => {
			throw failedAs(cause, "malformed") ? failure("unavailable", cause.message, { cause }) : cause;
		});
		for (const [name, more] of Object.entries(page)) if (Array.isArray(more)) lists[name] = lists[name].concat(more);
		cursor = page.next_cursor;
	}
	return whole;
}
// src/client/indexer-source.ts
const STATUS_LIFE_MS = 3e3;
var IndexerSource = class {
	call;
	maxLagSeconds;
	periods;
	seen;
	constructor(call, maxLagSeconds, periods) {
		this.periods = periods;
		this.call = call;
		this.maxLagSeconds = maxLagSeconds;
	}
	page(query, bookmark, limit) {
		return this.periods.inPieces(query.period, () => this.status(), (pieces) => this.readPage(query, pieces, bookmark, limit));
	}
	async totals(query) {
		const answers = await this.sums("get_reward_totals", query);
		return {
			account: query.account,
			...describePeriod(query.period),
			totals: addUp(answers.flatMap(({ totals }) => partsOf(totals))),
			indexer: commonCover(answers)
		};
	}
	async series(query, interval) {
		const answers = await this.sums("get_reward_series", query, interval);
		const rewards = answers.flatMap(({ series }) => series.map(({ start, totals }) => ({
			seconds: secondsOf(start),
			parts: partsOf(totals)
		})));
		return {
			account: query.account,
			...describePeriod(query.period),
			interval,
			series: toSeries(rewards, interval),
			indexer: commonCover(answers)
		};
	}
	async balances(account) {
		const [answer, { indexed_time, lag_seconds }] = await this.ask("get_balances", { account });
		this.requireFreshLedger(lag_seconds + secondsOf(indexed_time) - secondsOf(answer.timestamp));
		return answer;
	}
	async positions(account) {
		const answer = await readPositions(async (paging) => (await this.ask("get_positions", {
			account,
			...paging
		}))[0]);
		const { indexed_block, lag_seconds } = await this.status();
		this.requireFreshLedger(lag_seconds + (indexed_block - answer.block_num) * 3);
		return {
			...answer,
			unknown: []
		};
	}
	/** Fails when the indexer is too far behind. */
	status() {
		if (!this.seen || Date.now() - this.seen.at > STATUS_LIFE_MS) {
			const seen = {
				status: this.readStatus(),
				at: Date.now()
			};
			seen.status.catch((failure) => Object.assign(seen, {
				failure,
				at: Number.isFinite(this.maxLagSeconds) ? Date.now() : 0
			}));
			this.seen = seen;
		}
		return this.seen.status;
	}
	requireFreshLedger(lag) {
		if (lag > this.maxLagSeconds) throw failure("unavailable", `the ledger is ${lag} s behind`);
	}
	async readPage(query, pieces, bookmark, limit) {
		const { account, types, counterparty, direction, memo } = query;
		const pages = [];
		const items = [];
		const identify = identifier();
		let skip = bookmark?.skip ?? 0;
		for (const period of pieces) {
			let cursor = bookmark ? encodeCursor(account, {
				block: bookmark.block + 1,
				seq: 0
			}) : null;
			do {
				const params = {
					account,
					...describePeriod(period),
					op_types: types,
					counterparty,
					direction,
					memo,
					cursor,
					limit: Math.max(1, limit - items.length + skip)
				};
				const [page, status] = await this.ask("get_wallet_history", params);
				if (bookmark && page.indexer.indexed_block < bookmark.block) throw failure("unavailable", "the indexer is behind this page");
				this.requireEnd(period, status);
				pages.push(page);
				cursor = page.next_cursor;
				if (!cursor) requireCover(period, page, status);
				items.push(...page.items.map(identify).filter((item) => item.block_num !== bookmark?.block || skip-- <= 0));
				skip = Math.max(0, skip);
				if (items.splice(limit).length > 0 || cursor && items.length === limit) return {
					items,
					next: bookmarkAfter(items, bookmark),
					indexer: commonCover(pages)
				};
			} while (cursor);
		}
		return {
			items,
			next: void 0,
			indexer: commonCover(pages)
		};
	}
	sums(method, query, interval) {
		return this.periods.inPieces(query.period, () => this.status(), async (pieces) => {
			const answers = [];
			for (const period of pieces) {
				const [answer, status] = await this.ask(method, {
					account: query.account,
					...describePeriod(period),
					interval
				});
				requireCover(period, answer, status);
				this.requireEnd(period, status);
				answers.push(answer);
			}
			return answers;
		});
	}
	/** An indexer that serves a part of the history does not refuse this itself. With no node, its lag is the caller's to judge. */
	requireEnd(period, { indexed_time, lag_seconds }) {
		const lastTime = secondsOf(indexed_time);
		if (Number.isFinite(this.maxLagSeconds) && endsBeyond(period, lastTime, lastTime + lag_seconds)) throw failure("incomplete", "history incomplete");
	}
	/** Beside the status, not after it, so that an answer takes one round trip. */
	async ask(method, params) {
		const status = this.status();
		if (this.seen?.failure) throw this.seen.failure;
		return Promise.all([this.call(`wallet_history.${method}`, params), status]);
	}
	async readStatus() {
		const status = await this.call("wallet_history.get_status", {}).catch((cause) => {
			throw failedAs(cause, "malformed") ? failure("unavailable", cause.message, { cause }) : cause;
		});
		if (status.lag_seconds <= this.maxLagSeconds) return status;
		throw failure("unavailable", `the indexer is ${status.lag_seconds} s behind`);
	}
};
/** An operator may let the indexer answer from part of the history. A wallet must not take that for the whole. */
function requireCover(period, { indexer }, status) {
	if (!(indexer.first_block === 1 || indexer.first_block > 1 && indexer.first_block <= status.first_block && period.from >= secondsOf(status.first_time))) throw failure("incomplete", "history incomplete");
}
// src/client/credentials.ts
const WITH_CREDENTIALS = /^\s*((?:https?:)?\/\/)([^/?#]*)@(.*)$/is;
/** Moves `user:password@` into a header, since Node and browsers refuse a URL that has them. The URL may be relative. */
function splitCredentials(address) {
	const [, scheme, credentials, rest] = WITH_CREDENTIALS.exec(address) ?? [];
	if (!credentials) return {
		url: address,
		headers: {}
	};
	const pair = credentials.includes(":") ? credentials : `${credentials}:`;
	const bytes = String.fromCharCode(...new TextEncoder().encode(pair)).replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
	return {
		url: `${scheme}${rest}`,
		headers: { authorization: `Basic ${btoa(bytes)}` }
	};
}
// src/client/indexer-stream.ts
const ROUTE = "/v2/availability/stream/accounts";
/** One connection to an indexer's stream. It ends only by an error. */
async function* readStream({ fetch }, indexerUrl, { accounts, types, place, silenceMs, needsBlocks, signal }) {
	const connection = new AbortController();
	const close = () => connection.abort();
	signal?.addEventListener("abort", close);
	let silentMs = 0;
	async function hear(listen, otherwise) {
		const [started, timer] = [performance.now(), setTimeout(close, Math.max(0, silenceMs - silentMs))];
		try {
			return await listen();
		} catch (error) {
			throw failure("disconnected", connection.signal.aborted ? `the stream was silent for ${silenceMs} ms` : otherwise, { cause: withoutUrl(error) });
		} finally {
			clearTimeout(timer);
			silentMs += performance.now() - started;
		}
	}
	try {
		signal?.throwIfAborted();
		const { url, headers } = splitCredentials(indexerUrl.replace(/\/*(?=[?#]|$)/, ROUTE));
		const init = {
			method: "POST",
			headers: {
				"content-type": "application/json",
				...headers
			},
			body: JSON.stringify({
				accounts,
				opTypes: types.join(),
				lastEventId: place.lastEventId
			}),
			signal: connection.signal
		};
		const response = await hear(() => fetch(url, init), "no reply");
		if (!response.ok || !response.body || !response.headers.get("content-type")?.startsWith("text/event-stream")) throw refusalOf(response.status, await hear(() => response.json(), "").catch(() => void 0));
		const messages = [];
		const parser = createParser({
			onId: (id) => {
				if (place.lastEventId === void 0) place.add({
					id,
					completeBlock: Number(id)
				});
			},
			onEvent: ({ data }) => messages.push(JSON.parse(data))
		});
		const [reader, decoder] = [response.body.getReader(), new TextDecoder()];
		for (;;) {
			const { done, value } = await hear(() => reader.read(), "the stream was cut");
			if (done) throw failure("disconnected", "the stream ended");
			parser.feed(decoder.decode(value, { stream: true }));
			if (messages.length > 0 || !needsBlocks) silentMs = 0;
			let told;
			for (const message of messages.splice(0)) if ("error" in message) told = message.error.message;
			else place.add(message);
			const run = place.take();
			if (run) yield run;
			if (told) throw replyFailure(response.status, { message: told });
		}
	} finally {
		signal?.removeEventListener("abort", close);
		close();
	}
}
function refusalOf(status, reply) {
	const told = reply?.error?.status ? reply.error.message : void 0;
	if (told && reply?.error?.status === "INVALID_ARGUMENT") return failure("malformed", told);
	if (status >= 500 || status === 429 || status === 408) return replyFailure(status, { message: told });
	return failure("no-stream", `the indexerUrl gives no stream at ${ROUTE}: ${told ?? `HTTP ${status}`}`);
}
// src/events/sequence.ts
/** Follows one block's operations in the node's order: it numbers the signed ones, and notes what is irregular. */
var OperationSequence = class {
	/** Of the latest signed operation. The node reports 0 throughout, so it is counted here. */
	opInTrx = 0;
	/** The transactions are not numbered 0, 1, 2 and so on, so the node may have left one out. */
	skipsTransaction = false;
	/** The virtual operations' numbers do not rise, so the node may have repeated some. */
	repeatsNumber = false;
	transaction = -1;
	virtualOp = 0;
	reset() {
		this.skipsTransaction = false;
		this.repeatsNumber = false;
		this.transaction = -1;
		this.virtualOp = 0;
	}
	/** Returns whether the operation is a signed one. */
	next(trxInBlock, virtualOp) {
		if (!isSigned$1({
			trx_in_block: trxInBlock,
			virtual_op: virtualOp
		})) {
			if (virtualOp <= this.virtualOp) this.repeatsNumber = true;
			this.virtualOp = virtualOp;
			return false;
		}
		if (trxInBlock === this.transaction) {
			this.opInTrx++;
			return true;
		}
		if (trxInBlock !== this.transaction + 1) this.skipsTransaction = true;
		this.transaction = trxInBlock;
		this.opInTrx = 0;
		return true;
	}
};
// src/events/decode.ts
/** Names the field but never quotes its value, which could be a memo. */
var DecodeError = class extends Error {
	constructor(applied, field, expected) {
		super(`block ${applied.block}: cannot decode ${applied.op[0]}: field "${field}" is not ${expected}`);
	}
};
const ACCOUNT = /^[a-z0-9.-]{1,32}$/;
const MAX_UINT32 = 2 ** 32 - 1;
/** The events of one block's operations, which must be in the node's order. */
function decodeOperations(operations) {
	const events = [];
	const sequence = new OperationSequence();
	for (const applied of operations) {
		sequence.next(applied.trx_in_block, applied.virtual_op);
		const type = applied.op[0];
		if (isOpType(type)) appendEvents(events, applied, type, sequence.opInTrx);
	}
	return events;
}
function appendEvents(events, applied, type, opInTrx) {
	const body = applied.op[1];
	if (typeof body !== "object" || body === null) throw new DecodeError(applied, "op", "an object");
	const rule = OPERATIONS[type];
	const layout = rule.variant?.when(body) ? rule.variant : rule;
	const [first, second] = layout.parties;
	const counterparty = second?.[0] ?? layout.counterparty;
	const signed = isSigned$1(applied);
	const event = {
		account: account(applied, first[0]),
		role: first[1],
		op_type: type,
		block_num: applied.block,
		block_seq: events.length,
		trx_id: signed ? transactionId(applied) : null,
		op_in_trx: signed ? opInTrx : 0,
		virtual_op: integer(applied, "virtual_op", applied.virtual_op, MAX_INT32),
		timestamp: timestamp(applied),
		amount: layout.amount ? amount(applied, layout.amount, BLURT) : null,
		symbol: layout.amount ? "BLURT" : null,
		vesting_amount: layout.vesting ? amount(applied, layout.vesting, VESTS) : null,
		vesting_symbol: layout.vesting ? "VESTS" : null,
		counterparty: counterparty ? account(applied, counterparty) : null,
		memo: layout.memo ? text(applied, layout.memo) : null,
		author: layout.post ? account(applied, layout.post[0]) : null,
		permlink: layout.post ? text(applied, layout.post[1]) : null,
		request_id: layout.requestId ? integer(applied, layout.requestId, body[layout.requestId], MAX_UINT32) : null,
		trx_in_block: signed ? integer(applied, "trx_in_block", applied.trx_in_block, MAX_INT32) : null,
		extra: extraFields(body, layout)
	};
	events.push(event);
	if (!second) return;
	events.push({
		...event,
		account: event.counterparty,
		role: second[1],
		block_seq: events.length,
		counterparty: event.account,
		extra: null
	});
}
const fieldsByLayout = /* @__PURE__ */ new Map();
/** The fields of an operation that its events hold. */
function fieldsOf(layout) {
	let known = fieldsByLayout.get(layout);
	if (!known) {
		const { parties, amount, vesting, counterparty, memo, post = [], requestId } = layout;
		const fields = [
			...parties.map(([field]) => field),
			amount,
			vesting,
			counterparty,
			memo,
			...post,
			requestId
		];
		known = new Set(fields.filter((field) => field !== void 0));
		fieldsByLayout.set(layout, known);
	}
	return known;
}
function extraFields(body, layout) {
	const known = fieldsOf(layout);
	if (Object.keys(body).length === known.size) return null;
	return JSON.stringify(Object.fromEntries(Object.entries(body).filter(([field]) => !known.has(field))));
}
function account(applied, field) {
	const value = applied.op[1][field];
	if (typeof value === "string" && ACCOUNT.test(value)) return value;
	throw new DecodeError(applied, field, "an account name");
}
function amount(applied, field, asset) {
	const decimal = parseAmount(applied.op[1][field], asset);
	if (decimal !== void 0) return decimal;
	throw new DecodeError(applied, field, `a ${asset.symbol} amount with ${asset.decimals} decimals`);
}
function text(applied, field) {
	const value = applied.op[1][field];
	if (typeof value === "string") return value;
	throw new DecodeError(applied, field, "text");
}
function integer(applied, field, value, max) {
	if (typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= max) return value;
	throw new DecodeError(applied, field, `a whole number from 0 to ${max}`);
}
function transactionId(applied) {
	if (typeof applied.trx_id === "string" && TRANSACTION_ID.test(applied.trx_id)) return applied.trx_id;
	throw new DecodeError(applied, "trx_id", "40 hex digits");
}
let latestTime = {
	node: "1970-01-01T00:00:00",
	iso: "1970-01-01T00:00:00Z"
};
function timestamp(applied) {
	if (applied.timestamp !== latestTime.node) {
		if (parseNodeTime(applied.timestamp) === void 0) throw new DecodeError(applied, "timestamp", "a time");
		latestTime = {
			node: applied.timestamp,
			iso: `${applied.timestamp}Z`
		};
	}
	return latestTime.iso;
}
// src/node/rpc/fault.ts
/** Something that a node did wrong. Asking again, or asking another node, may mend it. */
var NodeError = class extends Error {
	fault;
	constructor(kind, message, details = {}) {
		super(message);
		this.fault = {
			...details,
			kind,
			message
		};
	}
};
// src/node/checks/reply.ts
/** Checks that a `get_ops_in_block` result is the block asked for, and that the node really has it. */
function checkReply(number, result) {
	if (result instanceof NodeError) throw result;
	if (!Array.isArray(result)) throw new NodeError("bad-reply", `sent no list of operations for block ${number}`);
	const operations = result;
	let time;
	const sequence = new OperationSequence();
	for (const applied of operations) {
		if (!isWellFormed(applied)) throw new NodeError("bad-reply", `sent a malformed operation in block ${number}`);
		if (applied.block !== number) throw new NodeError("bad-reply", `sent block ${Number(applied.block)} when asked for block ${number}`);
		sequence.next(applied.trx_in_block, applied.virtual_op);
		if (applied.op[0] === "producer_reward") time = parseNodeTime(applied.timestamp);
	}
	if (time === void 0) throw unavailable(number, operations.length === 0);
	const doubled = sequence.repeatsNumber && isDoubled(operations);
	return {
		number,
		time,
		operations,
		doubled,
		skipsTransaction: sequence.skipsTransaction
	};
}
function virtualKey(applied) {
	return `${applied.trx_in_block}/${applied.virtual_op}`;
}
/** How many times the reply holds its block. A real block pays its producer once. */
function copiesIn(operations) {
	return operations.filter(({ op }) => op[0] === "producer_reward").length;
}
/** The numbers have 16 bits and wrap, so in a block that gets anywhere near that, honest operations can share one. */
function mayWrap(operations) {
	return operations.some((applied) => applied.virtual_op >= 2 ** 15);
}
function isDoubled(operations) {
	if (copiesIn(operations) > 1) return true;
	const keys = operations.filter((applied) => !isSigned$1(applied)).map(virtualKey);
	return new Set(keys).size < keys.length && !mayWrap(operations);
}
function isWellFormed(applied) {
	return Array.isArray(applied?.op) && typeof applied.op[0] === "string" && Number.isInteger(applied.virtual_op) && Number.isInteger(applied.trx_in_block);
}
function unavailable(block, empty) {
	return new NodeError("unavailable", `does not have block ${block} (${empty ? "the reply is empty: its account history plugin is behind, pruned, off, or was never replayed" : "the reply has no producer_reward: it is incomplete, or the node has an operation whitelist"})`, { block });
}
// src/node/checks/doubled.ts
/** Undefined when the node does not serve the block. */
function transactionsOf(number, result) {
	if (result === null || result instanceof NodeError && result.fault.kind === "unsupported") return void 0;
	if (result instanceof NodeError) throw result;
	const { transactions, block_id } = result;
	const lists = Array.isArray(transactions) ? transactions.map((transaction) => transaction?.operations) : void 0;
	if (!lists?.every((list) => Array.isArray(list) && list.every(Array.isArray)) || heightOf(block_id) !== number) throw new NodeError("bad-reply", `sent a wrong or malformed get_block reply for block ${number}`);
	return lists;
}
/** A block's id starts with its number. */
function heightOf(blockId) {
	if (typeof blockId !== "string" || !/^[0-9a-f]{40}$/.test(blockId)) return void 0;
	return Number.parseInt(blockId.slice(0, 8), 16);
}
/** The true block behind a doubled reply. `transactions` settles the signed operations where the reply alone cannot. */
function undouble({ number, operations }, transactions) {
	const copies = copiesIn(operations);
	const wraps = mayWrap(operations);
	const groups = /* @__PURE__ */ new Map();
	for (const applied of operations) {
		const key = isSigned$1(applied) ? String(applied.trx_in_block) : virtualKey(applied);
		if (!groups.get(key)?.push(applied)) groups.set(key, [applied]);
	}
	return [...groups.values()].flatMap((group) => {
		const first = group[0];
		if (!isSigned$1(first)) {
			const once = firstCopy(group, wraps ? copies || 1 : group.length);
			if (once) return once;
			throw new NodeError("bad-reply", `gave one number to two virtual operations of block ${number}`);
		}
		const once = copies > 1 ? firstCopy(group, copies) : void 0;
		const signed = transactions?.[first.trx_in_block];
		if (once && (!signed || signed.length === once.length)) return once;
		if (signed) return signed.map((op) => ({
			...first,
			op
		}));
		if (transactions) throw new NodeError("bad-reply", `sent a transaction that block ${number} does not hold`);
		throw new NodeError("unavailable", `doubles block ${number} unevenly, and has no get_block to settle it`);
	});
}
/** Undefined unless the list is the same operations so many times over. */
function firstCopy(list, copies) {
	const once = list.slice(0, list.length / copies);
	const repeats = (applied, index) => substanceOf(applied) === substanceOf(once[index % once.length]);
	return list.length % copies === 0 && list.every(repeats) ? once : void 0;
}
function substanceOf({ op: [type, body] }) {
	return JSON.stringify([type, {
		...body,
		trx_id: void 0
	}]);
}
/** Equal for two copies of an operation. A virtual one's transaction id may be left over from any transaction. */
function identityOf(applied) {
	const [type, body] = applied.op;
	return JSON.stringify([
		applied.block,
		virtualKey(applied),
		type,
		{
			...body,
			trx_id: void 0
		}
	]);
}
/** As `get_ops_in_block` orders them. That differs from an account's history once the 16 bits of `virtual_op` wrap. */
function inBlockOrder(operations) {
	return [...operations].sort((a, b) => a.trx_in_block - b.trx_in_block || a.virtual_op - b.virtual_op);
}
/** The last block up to this one that the node's history plugin has. It may be behind the node itself. */
async function newestFiled(call, irreversible) {
	let missing = irreversible + 1;
	let found;
	for (let step = 1; found?.number !== missing - 1; step *= 2) {
		if (missing === 1) throw failure("incomplete", "history incomplete: the node has none");
		const number = found ? Math.floor((found.number + missing) / 2) : Math.max(1, missing - step);
		try {
			found = await readBlock(call, number);
		} catch (error) {
			if (!isMissing(error)) throw error;
			missing = number;
		}
	}
	return found;
}
/** A block's operations, each as often as it happened, however often the node has filed it. */
async function trueOperations(call, number) {
	const reply = await readFiled(call, number);
	if (!reply.doubled) return reply.operations;
	return undouble(reply, transactionsOf(number, await call("condenser_api.get_block", [number]).catch(() => null)));
}
/** A block that the node is known to have. Behind a balancer, one of its nodes may not have it yet. */
async function readFiled(call, number) {
	for (let tries = 1;; tries++) try {
		return await readBlock(call, number);
	} catch (error) {
		if (tries === 4 || !isMissing(error)) throw error;
	}
}
function isMissing(error) {
	return error instanceof NodeError && error.fault.kind === "unavailable";
}
async function readBlock(call, number) {
	return checkReply(number, await call("condenser_api.get_ops_in_block", [number, false]));
}
// src/client/account-history.ts
const BATCH = 1e3;
const SMALL_BATCH = 100;
const TRIES = 12;
const CREATIONS = [
	"account_create",
	"account_create_with_delegation",
	"create_claimed_account"
];
/** One account's `get_account_history`, read backwards. */
var AccountHistory = class {
	call;
	account;
	batch = BATCH;
	constructor(call, account) {
		this.call = call;
		this.account = account;
	}
	/**
	* The blocks from this entry down, each once. After a restart a node files its last blocks a second time, so that
	* block numbers rise again on the way down; those have been seen. Fails at the end of a history that is pruned after `since`.
	* `startsHighEnough` judges the first reply.
	*/
	async *blocks(start, startsHighEnough, since) {
		let current;
		let repeating = false;
		let oldest;
		for await (const entry of this.entries(start, (reply) => startsHighEnough(reply.map(([, operation]) => operation)))) {
			oldest = entry;
			const [index, operation] = entry;
			if (!current || operation.block < current.block) {
				if (current) yield {
					...current,
					operations: current.operations.reverse()
				};
				current = {
					block: operation.block,
					operations: [],
					entry: index
				};
				repeating = false;
			}
			repeating ||= operation.block > current.block;
			if (repeating) continue;
			current.operations.push(operation);
			current.entry = index;
		}
		if (!(oldest !== void 0 && secondsOf(oldest[1].timestamp) < since) && !await this.startsAtBeginning(oldest)) throw failure("incomplete", "history incomplete: the node has pruned it, or never had all of it");
		if (current) yield {
			...current,
			operations: current.operations.reverse()
		};
	}
	/** An entry to start from, near the lowest whose block is still `tooNew`; -1 for the newest. */
	async seek(tooNew, guess) {
		const top = await this.entryAt(guess ?? -1);
		if (!top || !tooNew(top[1])) return guess === void 0 ? -1 : this.seek(tooNew);
		let [low, high] = [guess === void 0 ? 0 : top[0], top[0]];
		while (high - low > this.batch / 2) {
			const middle = Math.floor((low + high) / 2);
			const found = await this.entryAt(middle);
			if (found && tooNew(found[1])) high = found[0];
			else low = middle;
		}
		return high;
	}
	/** Each reply must repeat the end of the one before, since nodes behind one URL may number their entries differently. */
	async *entries(start, checkFirst) {
		let reply = await this.readUntil(checkFirst, () => this.read(start));
		let seen = 0;
		while (reply.length > seen) {
			yield* reply.slice(0, reply.length - seen).reverse();
			const overlap = overlapOf(reply);
			const [[oldest], [top]] = [overlap[0], overlap[overlap.length - 1]];
			if (oldest === 0) return;
			const joins = (next) => spell(next.slice(-overlap.length)) === spell(overlap);
			seen = overlap.length;
			reply = await this.readUntil(joins, () => this.read(top));
			const beyond = reply.length > seen ? void 0 : await this.numberBelow(top - this.batch, oldest);
			if (beyond === void 0) continue;
			reply = await this.readUntil((next) => joins(next) && next.length > seen, () => this.request(top, top - beyond + 1));
		}
	}
	async numberBelow(start, oldest) {
		for (let from = start; from >= 0; from -= this.batch) {
			const found = (await this.read(from)).filter(([index]) => index < oldest).pop();
			if (found) return found[0];
		}
	}
	async readUntil(check, read) {
		for (let tries = 0; tries < TRIES; tries++) {
			const reply = await read();
			if (check(reply)) return reply;
		}
		throw failure("incomplete", "history incomplete: the node's replies do not join up");
	}
	async read(start) {
		try {
			return await this.request(start, this.batch);
		} catch (error) {
			if (this.batch === SMALL_BATCH || !failedAs(error, "over-limit", "malformed")) throw error;
			this.batch = SMALL_BATCH;
			return this.read(start);
		}
	}
	async entryAt(start) {
		return (await this.request(start, 1)).pop();
	}
	async request(start, limit) {
		const params = [
			this.account,
			start,
			start < 0 ? limit : Math.min(start, limit)
		];
		return (await this.call("condenser_api.get_account_history", params)).sort(([a], [b]) => a - b);
	}
	async startsAtBeginning(oldest) {
		const [type = "", body = {}] = oldest?.[1].op ?? [];
		if (CREATIONS.includes(type) && body.new_account_name === this.account) return true;
		return (oldest?.[0] ?? 0) <= 1 && (await this.call("condenser_api.get_ops_in_block", [1, false])).length > 0;
	}
};
/** The oldest entries of a reply, up to one that differs: a run of twins would match itself when shifted. */
function overlapOf(reply) {
	const oldest = identityOf(reply[0][1]);
	const other = reply.findIndex(([, operation]) => identityOf(operation) !== oldest);
	return reply.slice(0, Math.min(other + 1 || reply.length, Math.ceil(reply.length / 2)));
}
function spell(entries) {
	return entries.map(([index, operation]) => `${index} ${identityOf(operation)}`).join();
}
// src/client/node-account.ts
/** The node has no list, but for most a count or a sum, which shows when the list is empty. */
const TOTALS = {
	delegations_out: "delegated_vesting_shares",
	delegations_in: "received_vesting_shares",
	expiring_delegations: "delegated_vesting_shares",
	savings_withdrawals: "savings_withdraw_requests",
	escrows: void 0,
	withdraw_routes: "withdraw_routes"
};
/** As on the indexer, a name that no account has holds nothing. */
const NO_ACCOUNT = {
	...Object.fromEntries(NODE_FIELDS.map((field) => [field, `${fromUnits(0n, BALANCES[field])} ${BALANCES[field].symbol}`])),
	vesting_withdraw_rate: "0.000000 VESTS",
	savings_withdraw_requests: 0,
	withdraw_routes: 0
};
async function nodePositions(call, account) {
	const { chain, held } = await readAccount(call, account);
	const positions = {
		account,
		block_num: chain.head_block_number,
		power_down: powerDownOf(held),
		unknown: []
	};
	for (const [list, total] of Object.entries(TOTALS)) if (total && Number.parseFloat(String(held[total])) === 0) positions[list] = [];
	else positions.unknown.push(list);
	return positions;
}
function powerDownOf(held) {
	const weekly_amount = amountIn(held, "vesting_withdraw_rate", VESTS);
	if (toUnits(weekly_amount) === 0n) return null;
	const left = BigInt(textIn(held, "to_withdraw", /^\d+$/)) - BigInt(textIn(held, "withdrawn", /^\d+$/));
	return {
		weekly_amount,
		next_date: `${textIn(held, "next_vesting_withdrawal", /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d$/)}Z`,
		remaining: fromUnits(left, VESTS)
	};
}
async function nodeBalances(call, account) {
	const { chain, held } = await readAccount(call, account);
	const fund = toUnits(amountIn(chain, "total_vesting_fund_blurt", BLURT));
	const shares = toUnits(amountIn(chain, "total_vesting_shares", VESTS));
	const balances = NODE_FIELDS.map((field) => [field, amountIn(held, field, BALANCES[field])]);
	return {
		account,
		block_num: chain.head_block_number,
		timestamp: `${chain.time}Z`,
		balances: Object.fromEntries(balances),
		vesting_rate: fromUnits(rateOf(fund, shares), RATE)
	};
}
async function readAccount(call, account) {
	const chain = await call("condenser_api.get_dynamic_global_properties", []);
	const [held = NO_ACCOUNT] = await call("condenser_api.get_accounts", [[account]]);
	return {
		chain,
		held
	};
}
function amountIn(reply, field, asset) {
	return parseAmount(reply[field], asset) ?? unusable(field);
}
function textIn(reply, field, shape) {
	return shape.exec(String(reply[field]))?.[0] ?? unusable(field);
}
function unusable(field) {
	throw failure("unavailable", `the node gave no usable ${field}`);
}
Date.UTC(2020, 6, 4) / 1e3;
// src/ledger/fund.ts
const BACKUP_WEIGHT = 5n;
function splitOf(issue) {
	const [posts, vesting, treasury] = [
		issue * 65n / 100n,
		issue * 15n / 100n,
		issue / 10n
	];
	const share = (issue - posts - vesting - treasury) * 21n;
	return {
		posts,
		vesting,
		treasury,
		elected: share / 25n,
		backup: share * BACKUP_WEIGHT / 25n
	};
}
({ ...splitOf(0n) });
// src/client/node-hardforks.ts
const FOUNDER = "initblurt";
const MAX_ENTRIES = 2e4;
/** The last block whose liquid author rewards were not credited: infinity while they still are not, and undefined if the node does not say. */
async function lastUncreditedBlock(call) {
	let entries = 0;
	for await (const { block, operations } of new AccountHistory(call, FOUNDER).blocks(-1, () => true, 0)) {
		const hardforks = operations.filter(({ op }) => op[0] === "hardfork").map(({ op }) => op[1].hardfork_id);
		if (hardforks.includes(7)) return block;
		if (hardforks.includes(6)) return Number.POSITIVE_INFINITY;
		entries += operations.length;
		if (entries > MAX_ENTRIES) break;
	}
}
// src/client/node-window.ts
/** Up to `last`, if one node shows both that block and the account's newest entry. Otherwise, only up to that entry. */
async function windowOfHistory(call, batch, account, last) {
	const newestEntry = ["condenser_api.get_account_history", [
		account,
		-1,
		1
	]];
	const whole = (reaches) => ({
		number: last.number,
		time: last.time,
		reaches: Math.min(reaches, last.number)
	});
	if (involves(last, account)) return whole(last.number);
	for (let tries = 0; tries < 4; tries++) {
		const [block, entries] = await batch([["condenser_api.get_ops_in_block", [last.number, false]], newestEntry]).catch((error) => {
			if (failedAs(error, "rate-limited", "disconnected")) throw error;
			return [];
		});
		if (Array.isArray(entries) && isBlock(last.number, block)) return whole(newestOf(entries)?.block ?? 0);
	}
	const newest = newestOf(await call(...newestEntry));
	if (!newest) return {
		number: 0,
		time: 0,
		reaches: 0
	};
	if (newest.block >= last.number) return whole(last.number);
	return {
		number: newest.block,
		time: secondsOf(newest.timestamp),
		reaches: newest.block
	};
}
/** From the blocks themselves, which holds whichever node gives each. It is good only for what follows block `after`. */
async function windowOfBlocks(call, account, after, last) {
	for (let number = last.number; number > after; number--) if (involves(number === last.number ? last : await readFiled(call, number), account)) return {
		number: last.number,
		time: last.time,
		reaches: number
	};
	return {
		number: last.number,
		time: last.time,
		reaches: 0
	};
}
function involves({ operations }, account) {
	return decodeOperations(operations).some((event) => event.account === account);
}
function isBlock(number, reply) {
	try {
		checkReply(number, reply);
		return true;
	} catch {
		return false;
	}
}
function newestOf(entries) {
	return entries.map(([, operation]) => operation).sort((a, b) => b.block - a.block)[0];
}
// src/client/node-source.ts
const POLLED_BLOCKS = 20;
/** The same answers from a plain node's account history, through the indexer's own decoder. */
var NodeSource = class {
	call;
	batch;
	maxLagSeconds;
	uncreditedThrough;
	constructor(call, batch, maxLagSeconds) {
		this.batch = batch;
		this.call = call;
		this.maxLagSeconds = maxLagSeconds;
	}
	async page(query, bookmark, limit) {
		const last = await this.windowFor(query);
		if (bookmark && last.number < bookmark.block) throw failure("unavailable", "the node is behind this page");
		const indexer = { indexed_block: last.number };
		const items = [];
		const identify = identifier();
		let skip = bookmark?.skip ?? 0;
		let entry;
		for await (const { event: found, above } of this.events(query, last, bookmark)) {
			const event = identify(found);
			if (event.block_num === bookmark?.block && skip-- > 0) continue;
			if (items.length === limit) return {
				items,
				next: {
					...bookmarkAfter(items, bookmark),
					entry
				},
				indexer
			};
			items.push(event);
			entry = above;
		}
		return {
			items,
			next: void 0,
			indexer
		};
	}
	async totals(query) {
		const { rewards, indexer } = await this.rewards(query);
		return {
			account: query.account,
			...describePeriod(query.period),
			totals: addUp(rewards.flatMap(({ parts }) => parts)),
			indexer
		};
	}
	async series(query, interval) {
		const { rewards, indexer } = await this.rewards(query);
		return {
			account: query.account,
			...describePeriod(query.period),
			interval,
			series: toSeries(rewards, interval),
			indexer
		};
	}
	balances(account) {
		return nodeBalances(this.call, account);
	}
	positions(account) {
		return nodePositions(this.call, account);
	}
	/** What is irreversible after a block, if anything is. Without a block, an empty run up to now. `checkHead` may refuse. */
	async runAfter(account, types, block, checkHead) {
		const { head, last: filed } = await this.reach();
		checkHead(head);
		if (block === void 0) return {
			events: [],
			lastBlock: filed.number
		};
		if (filed.number <= block) return void 0;
		const last = await this.windowAfter(account, block, filed);
		if (last.reaches <= block) return {
			events: [],
			lastBlock: last.number
		};
		const period = block > 0 ? {
			...ALL_TIME,
			from: (await readFiled(this.call, block)).time
		} : ALL_TIME;
		const events = [];
		for await (const { event } of this.events({
			account,
			types,
			period
		}, last)) if (event.block_num > block) events.push(event);
		return {
			events: events.reverse(),
			lastBlock: last.number
		};
	}
	async status() {
		const { head, last } = await this.reach();
		return {
			indexed_block: last.number,
			indexed_time: formatTime(last.time),
			head_block: head,
			lag_blocks: head - last.number,
			lag_seconds: Math.max(0, Math.floor(Date.now() / 1e3) - last.time)
		};
	}
	async rewards(query) {
		const last = await this.windowFor(query);
		const rewards = [];
		let through;
		for await (const { event } of this.events({
			...query,
			types: REWARD_TYPES
		}, last)) {
			if (!isRewardType(event.op_type)) continue;
			const part = {
				type: event.op_type,
				count: 1,
				amount: toUnits(event.amount),
				vesting: toUnits(event.vesting_amount)
			};
			if (part.type === "author_reward" && part.amount > 0n) {
				through ??= this.findUncreditedThrough(last.number);
				const block = await through;
				if (block !== void 0) part.uncredited = event.block_num <= block ? part.amount : 0n;
			}
			rewards.push({
				seconds: secondsOf(event.timestamp),
				parts: [part]
			});
		}
		return {
			rewards,
			indexer: { indexed_block: last.number }
		};
	}
	/** The other sums do not depend on it, so a failure only leaves it unknown. */
	async findUncreditedThrough(irreversible) {
		const block = this.uncreditedThrough ?? await lastUncreditedBlock(this.call).catch(() => void 0);
		if (block !== void 0 && block <= irreversible) this.uncreditedThrough = block;
		return block;
	}
	async *events(query, last, bookmark) {
		const { account, period } = query;
		const history = new AccountHistory(this.call, account);
		const newest = bookmark?.block ?? last.number;
		const tooNew = ({ block, timestamp }) => block > newest || !bookmark && secondsOf(timestamp) >= period.to;
		const start = bookmark || Number.isFinite(period.to) ? await history.seek(tooNew, bookmark?.entry) : -1;
		const endsAt = Math.min(last.reaches, newest);
		const startsHighEnough = (top) => start < 0 ? endsAt === 0 || top.some(({ block }) => block >= endsAt) : top.some(tooNew);
		let above;
		for await (const entries of history.blocks(start, startsHighEnough, period.from)) {
			if (entries.operations.every(({ timestamp }) => secondsOf(timestamp) < period.from)) return;
			if (entries.block <= newest) {
				const events = decodeOperations(inBlockOrder(await this.settle(entries)));
				for (const { trx_in_block: _, extra: __, ...event } of events.reverse()) {
					const seconds = secondsOf(event.timestamp);
					if (event.account === account && isSelected(event, query) && seconds >= period.from && seconds < period.to) yield {
						event,
						above
					};
				}
			}
			above = entries.entry;
		}
	}
	/** Identical rows are either twins in one transaction or a doubled block, and only the block itself can tell. */
	async settle({ block, operations }) {
		const rows = operations.filter(({ op }) => isOpType(op[0])).map(identityOf);
		return new Set(rows).size === rows.length ? operations : trueOperations(this.call, block);
	}
	/** Ends after `block`. A few blocks are read themselves, and so are the next ones where the history vouches for none. */
	async windowAfter(account, block, filed) {
		const end = block + POLLED_BLOCKS;
		if (filed.number <= end) return windowOfBlocks(this.call, account, block, filed);
		const window = await windowOfHistory(this.call, this.batch, account, filed);
		return window.number > block ? window : windowOfBlocks(this.call, account, block, await readFiled(this.call, end));
	}
	async windowFor({ account, period }) {
		const last = await windowOfHistory(this.call, this.batch, account, (await this.reach()).last);
		if (endsBeyond(period, last.time, Date.now() / 1e3, this.maxLagSeconds)) throw failure("incomplete", `history incomplete: the node's ends at ${formatTime(last.time)}`);
		return last;
	}
	async reach() {
		const { head_block_number: head = 0, last_irreversible_block_num: irreversible } = await this.call("condenser_api.get_dynamic_global_properties", []);
		if (!irreversible) throw failure("unavailable", "the node reports no irreversible block");
		return {
			head,
			last: await newestFiled(this.call, irreversible)
		};
	}
};
// src/contract/filters.ts
const FILTER_FIELDS = ["direction", "memo"];
function parseFilters({ direction, memo }) {
	if (direction != null && direction !== "in" && direction !== "out") throw invalid("direction", "expected \"in\" or \"out\"");
	if (memo != null && typeof memo !== "string") throw invalid("memo", "expected text");
	if (memo === "") throw invalid("memo", "it is empty; leave it out to get every memo");
	return {
		direction: direction ?? void 0,
		memo: memo ?? void 0
	};
}
// src/client/params.ts
const TIME_FIELDS = [
	"from",
	"to",
	"at"
];
function withoutDates(params) {
	const fields = { ...params };
	for (const name of TIME_FIELDS) {
		const time = fields[name];
		if (!(time instanceof Date)) continue;
		if (Number.isNaN(time.getTime())) throw invalid(name, "it is an invalid Date");
		fields[name] = time.toISOString();
	}
	return fields;
}
function refuseUnknown(params, known) {
	const unknown = Object.keys(params).find((name) => !known.includes(name));
	if (unknown) throw failure("malformed", `invalid params: unknown parameter "${unknown}"`);
}
function parseSelection(params) {
	return {
		types: parseOpTypes(params.op_types),
		counterparty: parseCounterparty(params.counterparty),
		...parseFilters(params)
	};
}
function parseQuery(given) {
	const params = withoutDates(given);
	refuseUnknown(params, [...HISTORY_FIELDS, ...FILTER_FIELDS]);
	return {
		account: parseAccount(params.account),
		period: parsePeriod(params, Number.POSITIVE_INFINITY),
		...parseSelection(params)
	};
}
function parseWatch(params) {
	refuseUnknown(params, [
		"account",
		"accounts",
		"op_types",
		"counterparty",
		...FILTER_FIELDS
	]);
	const { account, accounts } = params;
	if (account != null && accounts != null) throw invalid("accounts", "give either account or accounts");
	return {
		accounts: accounts == null ? [parseAccount(account)] : parseAccounts(accounts),
		...parseSelection(params)
	};
}
function parseForSums(params) {
	const filter = ["counterparty", ...FILTER_FIELDS].find((name) => params[name] != null);
	if (filter) throw invalid(filter, "sums of rewards cannot be filtered by it");
	return parseQuery(params);
}
// src/client/retry.ts
const RECONNECT_WAITS_MS = [
	0,
	5,
	10,
	25,
	60
];
const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 1e3;
/** Ends early when the signal aborts. */
function pause(ms, signal) {
	return new Promise((resolve) => {
		const end = () => {
			clearTimeout(timer);
			signal?.removeEventListener("abort", end);
			resolve();
		};
		const timer = setTimeout(end, signal?.aborted ? 0 : ms);
		signal?.addEventListener("abort", end);
	});
}
/**
* Only for reads, which may be sent again. A request whose connection dies is repeated within its deadline.
* One that is refused for a reason in `waitOut` is repeated with a new deadline, for `timeoutMs` at most.
*/
async function retry(send, timeoutMs, waitOut) {
	const giveUpAt = Date.now() + timeoutMs;
	let [deadline, reconnects, waitMs] = [
		AbortSignal.timeout(timeoutMs),
		0,
		FIRST_WAIT_MS
	];
	for (;;) try {
		return await send(deadline);
	} catch (error) {
		if (failedAs(error, ...waitOut) && Date.now() + waitMs <= giveUpAt) {
			await pause(waitMs);
			[deadline, reconnects, waitMs] = [
				AbortSignal.timeout(timeoutMs),
				0,
				Math.min(2 * waitMs, LONGEST_WAIT_MS)
			];
			continue;
		}
		const reconnectMs = RECONNECT_WAITS_MS[reconnects++];
		if (!failedAs(error, "disconnected") || deadline.aborted || reconnectMs === void 0) throw error;
		await pause(reconnectMs);
	}
}
// src/client/rpc.ts
function transportOf({ timeoutMs = 15e3, fetch = (url, init) => globalThis.fetch(url, init) }) {
	return {
		timeoutMs,
		fetch
	};
}
/** A reply with an `error` is thrown. The deadline covers the body too. No error holds the URL. */
function fetchJson({ fetch, timeoutMs }, address, waitOut, init = {}) {
	const { url, headers } = splitCredentials(address);
	async function send(signal) {
		let response;
		let body;
		try {
			response = await fetch(url, {
				...init,
				headers: {
					...init.headers,
					...headers
				},
				signal
			});
			body = await response.json();
		} catch (error) {
			const cause = withoutUrl(error);
			if (response && cause.name === "SyntaxError") throw replyFailure(response.status, null, { cause });
			throw failure("disconnected", response ? `no usable reply (HTTP ${response.status})` : "no reply", { cause });
		}
		if (!body || body.error || !response.ok) throw replyFailure(response.status, body?.error);
		return body;
	}
	return retry(send, timeoutMs, waitOut);
}
function post(body) {
	return {
		method: "POST",
		headers: { "content-type": "application/json" },
		body: JSON.stringify(body)
	};
}
function jsonRpcBatch(transport, url) {
	return async (calls) => {
		const requests = calls.map(([method, params], place) => ({
			jsonrpc: "2.0",
			id: place + 1,
			method,
			params
		}));
		const replies = await fetchJson(transport, url, [], post(requests));
		if (!Array.isArray(replies)) throw failure("unavailable", "no usable reply");
		return requests.map(({ id }) => replies.find((reply) => reply?.id === id)?.result);
	};
}
function jsonRpc(transport, url, waitOut = []) {
	return async (method, params) => {
		const { result } = await fetchJson(transport, url, waitOut, post({
			jsonrpc: "2.0",
			id: 1,
			method,
			params
		}));
		if (result === void 0) throw failure("unavailable", "no usable reply");
		return result;
	};
}
// src/proofs/encoding.ts
/** All that is proved of an event. Left out is what differs between honest nodes. */
function provedFields(event) {
	return [
		event.block_num,
		event.block_seq,
		event.timestamp,
		event.op_type,
		event.role,
		event.account,
		event.counterparty,
		event.amount,
		event.vesting_amount,
		event.memo,
		event.author,
		event.permlink,
		event.request_id,
		event.trx_id,
		event.op_in_trx
	];
}
/** Canonical JSON (RFC 8785), which for a list of strings, integers and nulls is what JavaScript writes. */
function encodeEvent(event) {
	return JSON.stringify(provedFields(event));
}
/** For an event from outside. JSON writes an infinite number as null, so a forgery could otherwise have a true event's encoding. */
function requirePlainFields(event) {
	if (provedFields(event).every((value) => value === null || typeof value === "string" || Number.isSafeInteger(value))) return event;
	throw new ProofError("an event is malformed");
}
function extendChain(head, encodedEvent, hash) {
	return hash(`chain:${head}:${encodedEvent}`);
}
// src/client/operator.ts
const REWARD_FIGURES = 12;
/** One operator's v2 API. An error's `code` is the HTTP status where there was one. */
var Operator = class {
	/** Without whatever key the URL may hold. */
	name;
	base;
	transport;
	constructor(url, transport) {
		if (!URL.canParse(url)) throw new TypeError("an operator's URL is not valid");
		this.name = new URL(url).origin;
		this.base = `${url.replace(/\/+$/, "").replace(/\/v2$/, "")}/v2/`;
		this.transport = transport;
	}
	/** Waits out the operator's limits. */
	async get(path, query = {}) {
		const given = Object.entries(query).flatMap(([name, value]) => value === void 0 ? [] : [[name, String(value)]]);
		const url = `${this.base}${path}?${new URLSearchParams(given)}`;
		return fetchJson(this.transport, url, ["rate-limited", "busy"]).catch((error) => {
			const words = error.message.slice(0, 200).replace(/\p{C}/gu, " ");
			throw new WalletHistoryError(error.code, words, {
				reason: error.reason,
				cause: error.cause
			});
		});
	}
	/** The newest, unless a height is given. Its signature has not been checked. */
	async checkpoint(height) {
		return toCheckpoint(await this.get("state-signature/block", { height }));
	}
	/** The same for the books. */
	async books(height) {
		return toBooks(await this.get("state-signature/books", { height }));
	}
};
function toCheckpoint(json) {
	const { formatVersion, chainId, segmentBlocks, time, segmentsRoot, accountsRoot, publicKey, signature } = json;
	return {
		formatVersion,
		chainId,
		segmentBlocks,
		height: Number(json.height),
		time,
		segmentsRoot,
		accountsRoot,
		publicKey,
		signature
	};
}
function toBooks(json) {
	const { rulesVersion, genesisDigest = null, genesisRoot, factsRoot, balancesRoot, estimatedFrom = null } = json;
	const roots = {
		rulesVersion,
		genesisDigest,
		genesisRoot,
		factsRoot,
		balancesRoot,
		estimatedFrom
	};
	if ([genesisDigest, estimatedFrom].some((value) => typeof value === "number" && !Number.isFinite(value))) throw new ProofError("its books are malformed");
	return {
		...toCheckpoint(json),
		...roots
	};
}
function toBalancePath(json) {
	if (!json) return void 0;
	const { figures, path, other } = json;
	if (figures !== void 0 && typeof figures !== "string") throw new ProofError("an account's balances are malformed");
	return {
		...toAccountProof({
			path,
			other
		}),
		figures
	};
}
/** The symbols are not hashed, so they are derived, not taken. */
function toEvent(json) {
	return requirePlainFields({
		account: json.account,
		role: json.role,
		op_type: json.opType,
		block_num: json.blockNum,
		block_seq: json.blockSeq ?? 0,
		trx_id: json.trxId ?? null,
		op_in_trx: json.opInTrx ?? 0,
		virtual_op: Number(json.virtualOp ?? 0),
		timestamp: json.timestamp,
		amount: json.amount ?? null,
		symbol: json.amount == null ? null : "BLURT",
		vesting_amount: json.vestingAmount ?? null,
		vesting_symbol: json.vestingAmount == null ? null : "VESTS",
		counterparty: json.counterparty ?? null,
		memo: json.memo ?? null,
		author: json.author ?? null,
		permlink: json.permlink ?? null,
		request_id: json.requestId ?? null
	});
}
function toAccountProof(json) {
	const { state, path, other } = json ?? {};
	const { eventCount, head, rewards } = state ?? {};
	const figures = Array.isArray(rewards) ? rewards.filter((figure) => typeof figure === "string" && /^\d{1,60}$/.test(figure)) : [];
	if (state && !(Number.isInteger(eventCount) && figures.length === REWARD_FIGURES)) throw new ProofError("an account's state is malformed");
	return {
		state: state && {
			count: eventCount,
			head: requireHash(head),
			rewards: figures.map(BigInt)
		},
		path: unpackPath(path),
		other: other && {
			key: requireHash(other.key),
			stateHash: requireHash(other.stateHash)
		}
	};
}
// src/client/stream-place.ts
/** How far a stream has been read. Events are held until their block is whole, because ids count twins from its end. */
var StreamPlace = class {
	/** The last block that has been taken. Undefined until a stream that was given no start has named it. */
	block;
	/** What a new connection goes on after. */
	lastEventId;
	complete;
	held = [];
	constructor(afterBlock) {
		this.block = afterBlock;
		this.complete = afterBlock;
		this.lastEventId = afterBlock?.toString();
	}
	/** Whether events are held of a block that is not whole yet. */
	get isInBlock() {
		return this.held.length > 0;
	}
	add({ id, event, completeBlock }) {
		if (event) this.held.push(toEvent(event));
		this.complete = event ? Number(event.blockNum) - 1 : completeBlock ?? this.complete;
		this.lastEventId = id;
	}
	/** The blocks that have become whole since the last call. */
	take() {
		const { complete, held } = this;
		if (complete === void 0 || complete === this.block) return void 0;
		this.block = complete;
		const whole = held.filter(({ block_num }) => block_num <= complete).length;
		return {
			events: held.splice(0, whole),
			lastBlock: complete
		};
	}
};
// src/client/subscription-start.ts
const MAX_BLOCK = 999999999;
const MAX_BLOCKS_AHEAD = 1200;
function parseStart(after, fromBlock) {
	if (fromBlock !== void 0 && !(Number.isInteger(fromBlock) && fromBlock >= 1 && fromBlock <= MAX_BLOCK)) throw invalid("fromBlock", `expected a whole number from 1 to ${MAX_BLOCK}`);
	if (after == null) return fromBlock ? {
		field: "fromBlock",
		block: fromBlock,
		afterBlock: fromBlock - 1
	} : void 0;
	const [field, place] = ["after", String(after)];
	if (/^\d{1,9}$/.test(place)) return {
		field,
		block: Number(place),
		afterBlock: Number(place)
	};
	const [, number, seq] = /^([1-9]\d{0,8})-(\d{1,9})$/.exec(place) ?? [];
	const block = number ? Number(number) : blockOfId(field, place);
	return {
		field,
		block,
		afterBlock: block - 1,
		...seq ? { seq: Number(seq) } : { id: place }
	};
}
/** Of the first blocks that were read, the events that follow the start. Undefined if its event is not among them. */
function unhandled(events, { block, id, seq }) {
	if (seq !== void 0) return events.filter((event) => event.block_num > block || event.block_seq > seq);
	if (!id) return events;
	const handled = events.findIndex((event) => event.id === id) + 1;
	return handled === 0 ? void 0 : events.slice(handled);
}
/** A start from another chain, or with a digit too many, would be waited for in silence. */
function requireNearHead({ field, block }, head) {
	if (block > head + MAX_BLOCKS_AHEAD) throw invalid(field, `block ${block} is beyond the chain's head, block ${head}`);
}
// src/client/subscription.ts
const SILENCE_MS = 3e4;
/** Each irreversible event once, oldest first. */
async function* subscribe(feeds, params, options) {
	const { signal, onProgress } = options;
	const { watch, start } = parse(feeds, params, options);
	for await (const { events, lastBlock, source } of runsFrom(feeds, watch, start, options)) {
		for (const event of events) {
			if (signal?.aborted) return;
			if (isSelected(event, watch)) yield {
				...event,
				source
			};
		}
		if (signal?.aborted) return;
		await onProgress?.(lastBlock);
	}
}
async function* runsFrom(feeds, watch, given, options) {
	let start = given;
	for await (const run of new Follower(feeds, watch, start, options).runs()) {
		const identified = run.events.reverse().map(identifier()).reverse();
		const events = start ? unhandled(identified, start) : identified;
		if (!events) break;
		start = void 0;
		yield {
			...run,
			events
		};
	}
	if (!start || options.signal?.aborted) return;
	if (watch.types.length === OP_TYPES.length) throw toClientError(unknownPlace("after", start.block, "these accounts"));
	let after;
	for await (const run of runsFrom(feeds, {
		...watch,
		types: OP_TYPES
	}, start, options)) {
		yield {
			...run,
			events: run.events.filter(({ op_type }) => watch.types.includes(op_type))
		};
		after = run.lastBlock;
		break;
	}
	if (after !== void 0) yield* runsFrom(feeds, watch, parseStart(after, void 0), options);
}
function parse({ stream }, params, options) {
	try {
		const watch = parseWatch(params);
		if (!stream && watch.accounts.length > 1) throw invalid("accounts", "several need an indexerUrl, because a node is asked for each on its own");
		const start = parseStart(options.after, options.fromBlock);
		if (!stream && start?.seq !== void 0) throw invalid("after", "a place of the form block-seq needs an indexerUrl, because a node numbers events otherwise");
		return {
			watch,
			start
		};
	} catch (cause) {
		throw toClientError(cause);
	}
}
/** Moves a place on through the indexer's stream, or through a node while there is none. */
var Follower = class {
	feeds;
	watch;
	options;
	place;
	/** Whether the stream has ever worked. */
	streamed = false;
	/** The caller's start, until a source has gone on from it. */
	start;
	constructor(feeds, watch, start, options) {
		this.feeds = watch.accounts.length === 1 ? feeds : { stream: feeds.stream };
		this.watch = watch;
		this.place = new StreamPlace(start?.afterBlock);
		this.start = start;
		this.options = options;
	}
	/** A node cannot find an event by the indexer's `block_seq`. */
	get node() {
		return this.start?.seq === void 0 ? this.feeds.node : void 0;
	}
	async *runs() {
		const { signal, retryMs = 3e3 } = this.options;
		while (!signal?.aborted) {
			const before = this.place.lastEventId;
			yield* this.attempt("indexer", this.fromStream());
			if (this.place.lastEventId !== before || signal?.aborted) continue;
			yield* this.attempt("node", this.fromNode());
			await pause(retryMs, signal);
		}
	}
	async *attempt(source, runs) {
		try {
			for await (const run of runs) {
				this.streamed ||= source === "indexer";
				this.start = void 0;
				yield {
					...run,
					source
				};
			}
		} catch (cause) {
			if (this.options.signal?.aborted) return;
			const error = toClientError(cause);
			if (error.reason === "no-stream" && !this.streamed && !this.node) throw error;
			if (error.reason === "malformed" && source === "indexer" && this.place.isInBlock) this.place = new StreamPlace(this.place.block);
			else if (error.reason === "malformed" && this.start) throw error;
			this.options.onError?.(error);
		}
	}
	async *fromStream() {
		const [{ stream, indexer }, node] = [this.feeds, this.node];
		if (!stream) return;
		if (node) await indexer?.status();
		const { signal, silenceMs = SILENCE_MS } = this.options;
		yield* stream({
			...this.watch,
			place: this.place,
			silenceMs,
			needsBlocks: Boolean(node),
			signal
		});
	}
	async *fromNode() {
		const { accounts, types } = this.watch;
		const run = await this.node?.runAfter(accounts[0], types, this.place.block, (head) => {
			if (this.start) requireNearHead(this.start, head);
		});
		if (!run) return;
		this.place = new StreamPlace(run.lastBlock);
		yield run;
	}
};
// src/client/client.ts
const PAGE_LIMITS = {
	defaultLimit: 50,
	maxLimit: 200
};
/** Wallet history from an indexer when it is there, fresh and complete enough, and otherwise from a node. */
var WalletHistoryClient = class {
	indexer;
	node;
	stream;
	callIndexer;
	periods = new LongPeriods();
	constructor({ indexerUrl, nodeUrl, maxLagSeconds = 180, ...network }) {
		if (!indexerUrl && !nodeUrl) throw new TypeError("give an indexerUrl, a nodeUrl, or both");
		const transport = transportOf(network);
		if (indexerUrl) {
			this.stream = (request) => readStream(transport, indexerUrl, request);
			this.callIndexer = jsonRpc(transport, indexerUrl, ["rate-limited"]);
			this.indexer = nodeUrl ? new IndexerSource(jsonRpc(transport, indexerUrl), maxLagSeconds, this.periods) : new IndexerSource(this.callIndexer, Number.POSITIVE_INFINITY, this.periods);
		}
		if (nodeUrl) this.node = new NodeSource(jsonRpc(transport, nodeUrl), jsonRpcBatch(transport, nodeUrl), maxLagSeconds);
	}
	getWalletHistory(params) {
		return this.ask(async (source) => {
			const query = parseQuery(params);
			const limit = parseLimit(params.limit, PAGE_LIMITS);
			const bookmark = params.cursor == null ? void 0 : await bookmarkOf(source, query, params.cursor);
			const { items, next, indexer } = await source.page(query, bookmark, limit);
			return {
				account: query.account,
				items,
				next_cursor: next ? formatBookmark(query.account, next) : null,
				indexer
			};
		});
	}
	getAuthorRewards(params) {
		return this.getWalletHistory({
			...params,
			op_types: ["author_reward"]
		});
	}
	getCurationRewards(params) {
		return this.getWalletHistory({
			...params,
			op_types: ["curation_reward"]
		});
	}
	getRewardTotals(params) {
		return this.ask(async (source) => source.totals(parseForSums(params)));
	}
	getRewardSeries(params) {
		return this.ask(async (source) => source.series(parseForSums(params), parseInterval(params.interval)));
	}
	getStatus() {
		return this.ask((source) => source.status());
	}
	/** Every matching event, newest first. The source may change from one page to the next. */
	async *history(params) {
		let { cursor } = params;
		do {
			const page = await this.getWalletHistory({
				limit: PAGE_LIMITS.maxLimit,
				...params,
				cursor
			});
			yield* page.items.map((event) => ({
				...event,
				source: page.source
			}));
			cursor = page.next_cursor;
		} while (cursor);
	}
	/** Each new irreversible event of one account or of up to 1,000, once and oldest first, through any outage. */
	subscribe(params, options = {}) {
		return subscribe({
			stream: this.stream,
			indexer: this.indexer,
			node: this.node
		}, params, options);
	}
	/** The newest balances, from the node when the ledger is missing or behind. */
	getCurrentBalances({ account }) {
		return this.ask(async (source) => source.balances(parseAccount(account)));
	}
	/** What is under way now. When the ledger is missing or behind, the node gives what it can, and `unknown` names the rest. */
	getCurrentPositions({ account }) {
		return this.ask(async (source) => source.positions(parseAccount(account)));
	}
	/** After a block, before a time, or else the newest that the ledger has, however old that is. */
	getBalances(params) {
		return this.askLedger("get_balances", params, (read) => read({}));
	}
	getLedger(params) {
		return this.askLedger("get_ledger", params, (read, period) => this.periods.ledgerPage(period, (part, limit = params.limit ?? void 0) => read({
			...endsOf(part),
			limit
		})));
	}
	getBalanceSeries(params) {
		return this.askLedger("get_balance_series", params, (read, period) => this.periods.balanceSeries(period, parseInterval(params.interval), parseZone(params.timezone), (part) => read(endsOf(part))));
	}
	getPositions(params) {
		return this.askLedger("get_positions", params, (read) => readPositions(read));
	}
	getTopAccounts(params = {}) {
		return this.askLedger("get_top_accounts", params, (read) => read({}));
	}
	/** Those for which the indexer has prices. */
	getCurrencies() {
		return this.askLedger("get_currencies", {}, (read) => read({}));
	}
	/** Every matching entry, newest first. */
	async *ledger(params) {
		let { cursor } = params;
		do {
			const page = await this.getLedger({
				limit: PAGE_LIMITS.maxLimit,
				...params,
				cursor
			});
			yield* page.items;
			cursor = page.next_cursor;
		} while (cursor);
	}
	/** Whether an event moved funds, earned them or only announced something. Only a savings withdrawal to another costs requests. */
	async effectOf(event) {
		return effectOf(event, dependsOnFill(event) && await wasFilled(event, (search) => this.findEnding(event, search)));
	}
	async findEnding(request, { type, lastBlock, ...parties }) {
		let first;
		for await (const event of this.history({
			...parties,
			from: request.timestamp,
			op_types: [type]
		})) if ((event.block_num > request.block_num || event.block_num === request.block_num && event.block_seq > request.block_seq) && event.block_num <= lastBlock && event.request_id === request.request_id) first = event;
		return first;
	}
	/** `question` makes the answer from one or more requests. Each has the caller's parameters, with some replaced. */
	async askLedger(method, params, question) {
		const call = this.callIndexer;
		if (!call) throw failure("unknown-method", `${method} needs an indexerUrl: a node keeps no ledger`);
		try {
			const request = withoutDates(params);
			const read = (replaced) => call(`wallet_history.${method}`, {
				...request,
				...replaced
			});
			return {
				...await question(read, parsePeriod(request, Number.POSITIVE_INFINITY, parseZone(request.timezone))),
				source: "indexer"
			};
		} catch (cause) {
			const error = toClientError(cause);
			if (error.reason !== "unknown-method") throw error;
			throw failure("unknown-method", `${method} is not served at the indexerUrl: it is a plain node, or an indexer from before the ledger`, { cause });
		}
	}
	async ask(question) {
		let fallback_reason;
		try {
			if (this.indexer) return {
				...await question(this.indexer),
				source: "indexer"
			};
		} catch (cause) {
			const error = toClientError(cause);
			if (error.reason === "malformed" || !this.node) throw error;
			fallback_reason = error.message;
		}
		try {
			return {
				...await question(this.node),
				source: "node",
				...fallback_reason && { fallback_reason }
			};
		} catch (cause) {
			throw toClientError(cause);
		}
	}
};
/** An open end is named too, so that it replaces the caller's. */
function endsOf(period) {
	return {
		from: void 0,
		to: void 0,
		...describePeriod(period)
	};
}
// src/contract/amounts.ts
function describeAmounts(changes) {
	const amounts = {};
	for (const field of FIELDS) {
		const units = changes[field];
		if (units !== void 0) amounts[field] = fromUnits(units, BALANCES[field]);
	}
	return amounts;
}
// src/proofs/account-state.ts
function emptyState() {
	return {
		count: 0,
		head: ZERO_HASH,
		rewards: REWARD_TYPES.flatMap(() => [
			0n,
			0n,
			0n
		])
	};
}
function stateHash({ count, head, rewards }, hash) {
	return hash(`state:${count}:${head}:${rewards.join()}`);
}
/** From an account state's `rewards`. */
function rewardPartsOf(rewards) {
	return REWARD_TYPES.map((type, index) => ({
		type,
		count: Number(rewards[3 * index] ?? 0),
		amount: rewards[3 * index + 1] ?? 0n,
		vesting: rewards[3 * index + 2] ?? 0n
	}));
}
function totalsOf({ rewards }) {
	return addUp(rewardPartsOf(rewards));
}
// src/proofs/account-tree.ts
function keyOf(account, hash) {
	return hash(`account:${account}`);
}
function verifyAccount(account, { state, ...proof }, root, hash) {
	verifyLeaf(account, state && stateHash(state, hash), proof, root, hash);
}
/** Without a `stateHash`, that the account is absent. */
function verifyLeaf(account, stateHash, { path, other }, root, hash) {
	const key = keyOf(account, hash);
	if (other && (stateHash || requireHash(other.key) === key)) throw new ProofError(`the proof for ${account} contradicts itself`);
	let node = leafHash(stateHash ? {
		key,
		stateHash
	} : other, hash);
	for (let depth = path.length - 1; depth >= 0; depth--) {
		const sibling = path[depth];
		node = bitOf(key, depth) === 1 ? nodeHash$1(sibling, node, hash) : nodeHash$1(node, sibling, hash);
	}
	if (node !== root) throw new ProofError(`the state given for ${account} is not the one that was signed`);
}
function leafHash(leaf, hash) {
	return leaf ? hash(`leaf:${leaf.key}:${leaf.stateHash}`) : ZERO_HASH;
}
function nodeHash$1(left, right, hash) {
	return hash(`node:${left}:${right}`);
}
function bitOf(key, depth) {
	return Number.parseInt(key.charAt(depth >> 2), 16) >> 3 - (depth & 3) & 1;
}
// src/proofs/checkpoint.ts
function fieldsOfCheckpoint(checkpoint) {
	const { formatVersion, chainId, segmentBlocks, height, time, segmentsRoot, accountsRoot } = checkpoint;
	return [
		formatVersion,
		chainId,
		segmentBlocks,
		height,
		time,
		segmentsRoot,
		accountsRoot
	];
}
/** The text that is signed. */
function messageOfCheckpoint(checkpoint) {
	return `blurt-wallet-indexer checkpoint:${JSON.stringify(fieldsOfCheckpoint(checkpoint))}`;
}
function isSigned(signed, message = messageOfCheckpoint(signed)) {
	const isHex = (value, digits) => typeof value === "string" && value.length === digits && /^[0-9a-f]*$/.test(value);
	if (!isHex(signed.signature, 128) || !isHex(signed.publicKey, 64)) return false;
	return ed25519.verify(hexToBytes(signed.signature), utf8ToBytes(message), hexToBytes(signed.publicKey), { zip215: false });
}
// src/proofs/books.ts
const ROOT_FIELDS = [
	"rulesVersion",
	"genesisDigest",
	"genesisRoot",
	"factsRoot",
	"balancesRoot",
	"estimatedFrom"
];
function messageOfBooks(books) {
	const fields = [...fieldsOfCheckpoint(books), ...ROOT_FIELDS.map((field) => books[field])];
	return `blurt-wallet-indexer books:${JSON.stringify(fields)}`;
}
/** Why two honest operators' books may differ, if they may. */
function whyIncomparable(ours, theirs) {
	if (ours.rulesVersion !== theirs.rulesVersion) return "another release's rules made them";
	if (ours.genesisDigest !== theirs.genesisDigest) return "they start from another genesis file, or only one has it";
}
function balanceLeaf(account, figures, hash) {
	return {
		key: keyOf(account, hash),
		stateHash: hash(`balances:${figures}`)
	};
}
/** An account that is in neither tree holds nothing. */
function verifyBalances(account, proof, books, hash) {
	function figuresIn(tree, root) {
		if (!tree) throw new ProofError(`the proof for ${account} is incomplete`);
		const { figures } = tree;
		verifyLeaf(account, figures === void 0 ? void 0 : balanceLeaf(account, figures, hash).stateHash, tree, root, hash);
		return figures;
	}
	const figures = figuresIn(proof.moved, books.balancesRoot) ?? figuresIn(proof.genesis, books.genesisRoot);
	const balances = noBalances();
	for (const [slot, units] of figures?.split(",").entries() ?? []) balances[FIELDS[slot]] = BigInt(units);
	return balances;
}
// src/proofs/segment-tree.ts
function isConsistent(older, newer, proof, hash) {
	if (older.size < 1 || older.size > newer.size) return false;
	const { steps, shared } = descendToEdge(older.size, newer.size);
	const [start, ...path] = shared[0] === 0 ? [older.root, ...proof] : proof;
	if (start === void 0 || path.length !== steps.length) return false;
	let [oldRoot, newRoot] = [start, start];
	for (const [at, { fromRight }] of steps.reverse().entries()) {
		newRoot = join(newRoot, path[at], fromRight, hash);
		if (fromRight) oldRoot = join(oldRoot, path[at], true, hash);
	}
	return oldRoot === older.root && newRoot === newer.root;
}
/** The way from the root to a leaf. */
function descend(index, size) {
	const steps = [];
	for (let [start, end] = [0, size]; end - start > 1; [start, end] = steps[steps.length - 1].own) {
		const middle = start + leftSize(end - start);
		const [left, right] = [[start, middle], [middle, end]];
		steps.push(index >= middle ? {
			own: right,
			sibling: left,
			fromRight: true
		} : {
			own: left,
			sibling: right,
			fromRight: false
		});
	}
	return steps;
}
/** The way down to the largest subtree that ends where the older tree does. */
function descendToEdge(older, size) {
	if (older === size) return {
		steps: [],
		shared: [0, size]
	};
	const all = descend(older - 1, size);
	const steps = all.slice(0, all.findIndex(({ own }) => own[1] === older) + 1);
	return {
		steps,
		shared: steps[steps.length - 1].own
	};
}
/** The largest power of two below the count. */
function leftSize(count) {
	return 2 ** (31 - Math.clz32(count - 1));
}
function join(node, sibling, fromRight, hash) {
	return fromRight ? nodeHash(sibling, node, hash) : nodeHash(node, sibling, hash);
}
function nodeHash(left, right, hash) {
	return hash(hexToBytes(`01${left}${right}`));
}
// src/client/agreement.ts
const STALE_SLACK_SECONDS = 600;
function checkTrust({ trustedKeys, threshold = 1, chainId }) {
	const keys = [...new Set(trustedKeys.map((key) => key.trim().toLowerCase()))];
	if (keys.length === 0 || !keys.every((key) => /^[0-9a-f]{64}$/.test(key))) throw new TypeError("give at least one trusted key, each of 64 hex digits");
	if (!(Number.isInteger(threshold) && threshold >= 1 && threshold <= keys.length)) throw new TypeError(`the threshold must be from 1 to the number of trusted keys, ${keys.length}`);
	return {
		trustedKeys: keys,
		threshold,
		chainId: chainId?.trim().toLowerCase()
	};
}
const CHECKPOINTS = {
	name: "checkpoint",
	subject: "histories",
	read: (signer, height) => signer.checkpoint(height),
	messageOf: messageOfCheckpoint,
	areComparable: () => true,
	rankOf: () => 0,
	isAlwaysSigned: true
};
const BOOKS = {
	name: "statement of the books",
	subject: "books",
	read: (signer, height) => signer.books(height),
	messageOf: messageOfBooks,
	areComparable: (one, other) => !whyIncomparable(one, other) || messageOfCheckpoint(one) !== messageOfCheckpoint(other),
	rankOf: ({ rulesVersion, genesisDigest }) => (genesisDigest ? 2 ** 32 : 0) + rulesVersion,
	isAlwaysSigned: false
};
/** The newest checkpoint that enough trusted keys have signed. If answers are only missing, the error is no ProofError. */
function findAgreement(operators, trust) {
	return agreeOn(CHECKPOINTS, operators, trust);
}
function findAgreedBooks(operators, trust) {
	return agreeOn(BOOKS, operators, trust);
}
async function agreeOn(kind, operators, trust) {
	const { trustedKeys, threshold, chainId } = checkTrust(trust);
	const notes = /* @__PURE__ */ new Set();
	const outages = [];
	let refuted = false;
	async function vote(operator, height) {
		const signed = await kind.read(operator, height).catch((error) => {
			if (error instanceof ProofError) refuted = true;
			else outages.push(error);
			notes.add(`${operator.name}: ${error.message}`);
		});
		const refuse = (reason, refutes = true) => {
			refuted ||= refutes;
			notes.add(`${operator.name}: ${reason}`);
		};
		if (!signed) return void 0;
		if (!trustedKeys.includes(signed.publicKey)) return refuse("its key is not trusted", kind.isAlwaysSigned);
		if (signed.formatVersion !== 1) return refuse("its checkpoints have another format");
		if (!isSigned(signed, kind.messageOf(signed))) return refuse("its signature is false");
		if (chainId && signed.chainId !== chainId) return refuse("its checkpoint is of another chain");
		return height === void 0 || signed.height === height ? signed : refuse("it gave another checkpoint than the one asked for");
	}
	const newest = await Promise.all(operators.map((operator) => vote(operator)));
	for (const height of [...new Set(newest.flatMap((signed) => signed?.height ?? []))].sort((a, b) => b - a)) {
		const votes = await Promise.all(newest.map((signed, index) => signed && signed.height > height ? vote(operators[index], height) : signed));
		const camps = /* @__PURE__ */ new Map();
		for (const signed of votes) {
			if (signed?.height !== height) continue;
			const { publicKey, signature: _, ...statement } = signed;
			const checkpoint = statement;
			const camp = camps.get(kind.messageOf(checkpoint)) ?? {
				checkpoint,
				signers: /* @__PURE__ */ new Set()
			};
			camps.set(kind.messageOf(checkpoint), camp);
			camp.signers.add(publicKey);
		}
		const disagreement = `trusted operators have signed different ${kind.subject} up to block ${height}`;
		const ranked = [...camps.values()].sort((a, b) => kind.rankOf(b.checkpoint) - kind.rankOf(a.checkpoint));
		const disagree = (some) => some.some((one, index) => some.slice(index + 1).some((other) => kind.areComparable(one.checkpoint, other.checkpoint)));
		const strong = ranked.filter(({ signers }) => signers.size >= threshold);
		if (disagree(strong)) throw new ProofError(disagreement);
		if (disagree(ranked)) {
			notes.add(disagreement);
			refuted = true;
		} else if (camps.size > 1) {
			const words = "trusted operators differ in their release or genesis file";
			notes.add(words);
			outages.push(failure("unavailable", words));
		}
		const [winner] = strong;
		if (winner) return {
			checkpoint: winner.checkpoint,
			signers: [...winner.signers],
			stale: isStale(winner.checkpoint),
			notes: [...notes]
		};
	}
	const [outage] = outages;
	if (outage && !refuted) throw failure(outage.reason === "malformed" ? "unavailable" : outage.reason, [`too few operators gave a ${kind.name}`, ...notes].join("; "), { cause: outage });
	throw new ProofError([`no ${kind.name} is signed by ${threshold} of the trusted keys`, ...notes].join("; "));
}
function isStale({ time, segmentBlocks }) {
	return Date.now() / 1e3 - secondsOf(time) > 2 * segmentBlocks * 3 + STALE_SLACK_SECONDS;
}
// src/client/verifier.ts
const PAGE_SIZE = 200;
const CLOCK_SLACK_BLOCKS = 28800;
/** Sealed history is no longer what it was at a checkpoint seen before: repaired, or rewritten. */
var HistoryChangedError = class extends ProofError {};
/** Checks what operators say against checkpoints signed by keys that the caller trusts. A lie throws a ProofError, an outage a WalletHistoryError. */
var HistoryVerifier = class {
	/** Keep it, and pass it in the next time. */
	lastSeen;
	operators;
	trust;
	constructor(options) {
		this.trust = checkTrust(options);
		this.operators = options.urls.map((url) => new Operator(url, transportOf(options)));
		this.lastSeen = options.lastSeen;
	}
	async checkpoint() {
		const agreement = await findAgreement(this.operators, this.trust);
		await this.remember(agreement.checkpoint);
		return agreement;
	}
	/** The booked balances at the newest checkpoint that has signed books. An account that the chain lacks holds nothing. */
	async balances(name) {
		const account = parseAccount(name);
		const agreement = await findAgreedBooks(this.operators, this.trust);
		const { checkpoint: books, notes } = agreement;
		const { height } = books;
		await this.remember(books);
		const proved = await this.fromAny(async (operator) => {
			const reply = await operator.get("light-client/balances", {
				account,
				height
			});
			const moved = toBalancePath(reply.moved);
			return verifyBalances(account, {
				moved,
				genesis: toBalancePath(reply.genesis)
			}, books, portableHash);
		}, notes);
		const told = await this.fromAny((operator) => operator.get("wallet/balances", {
			account,
			block: height
		})).catch(() => null);
		return {
			...agreement,
			account,
			balances: describeAmounts(proved),
			basis: books.estimatedFrom === null ? "exact" : "estimated",
			unproved_adjustments: adjustmentsIn(told?.balances, proved)
		};
	}
	async remember(now) {
		const seen = this.lastSeen;
		if (seen) await (seen.height <= now.height ? this.requireExtension(seen, now) : this.requireExtension(now, seen));
		if (!seen || now.height > seen.height) this.lastSeen = now;
	}
	async account(name) {
		const account = parseAccount(name);
		const agreement = await this.checkpoint();
		const { checkpoint } = agreement;
		const state = await this.fromAny(async (operator) => {
			const proof = toAccountProof((await operator.get("merklized-state/account-path", {
				account,
				height: checkpoint.height
			})).proof);
			verifyAccount(account, proof, checkpoint.accountsRoot, portableHash);
			return proof.state ?? emptyState();
		}, agreement.notes);
		const provedPages = () => this.provedPages(account, state, agreement);
		const unverified = () => this.eventsAfter(account, checkpoint);
		async function* all() {
			const identify = blockwiseIdentifier();
			for await (const event of unverified()) yield {
				...identify(event),
				verified: false
			};
			for await (const page of provedPages()) for (const event of page) yield {
				...event,
				verified: true
			};
		}
		const events = ({ cursor } = {}) => cursor == null ? all() : olderThan(cursor, all());
		return {
			...agreement,
			account,
			event_count: state.count,
			totals: totalsOf(state),
			provedPages,
			events
		};
	}
	/** Each page must hash up to what the one after it started from, and the chain must run back to its start. */
	async *provedPages(account, state, { checkpoint, notes }) {
		const identify = blockwiseIdentifier();
		for (let [expected, cursor] = [state.head, void 0]; expected !== ZERO_HASH;) {
			const page = await this.fromAny(async (operator) => {
				const reply = await operator.get("light-client/history", {
					account,
					height: checkpoint.height,
					limit: PAGE_SIZE,
					cursor
				});
				const [items, previous] = [listOf(reply.items).map(toEvent), requireHash(reply.previousHash)];
				const head = items.reduceRight((hash, event) => extendChain(hash, encodeEvent(event), portableHash), previous);
				if (items.length === 0 || head !== expected) throw new ProofError(`the events given for ${account} are not those that were signed`);
				return {
					items,
					previous
				};
			}, notes);
			const oldest = page.items[page.items.length - 1];
			[expected, cursor] = [page.previous, encodeCursor(account, {
				block: oldest.block_num,
				seq: oldest.block_seq
			})];
			yield page.items.map(identify);
		}
	}
	/** Nothing proves these, so they are only kept in order and within blocks that can exist by now. */
	async *eventsAfter(account, { height, time }) {
		let before = {
			block: height + Math.ceil((Date.now() / 1e3 - secondsOf(time)) / 3) + CLOCK_SLACK_BLOCKS,
			seq: 0
		};
		for (let more = true; more;) yield* (await this.fromAny(async (operator) => {
			const cursor = encodeCursor(account, before);
			const page = await operator.get("wallet/history", {
				account,
				op_types: OP_TYPES.join(),
				limit: PAGE_SIZE,
				cursor
			});
			const items = listOf(page.items).map(toEvent);
			let previous = before;
			for (const { block_num: block, block_seq: seq } of items) {
				if (!(block < previous.block || block === previous.block && seq < previous.seq)) throw new ProofError("its pages are out of order");
				previous = {
					block,
					seq
				};
			}
			[before, more] = [previous, items.length > 0 && Boolean(page.nextCursor) && previous.block > height];
			return items;
		})).filter((event) => event.block_num > height);
	}
	async requireExtension(older, newer) {
		const changed = new HistoryChangedError(`the sealed history up to block ${older.height} is not what was signed before`);
		if (older.chainId !== newer.chainId || older.segmentBlocks !== newer.segmentBlocks) throw changed;
		if (older.height === newer.height) {
			if (messageOfCheckpoint(older) !== messageOfCheckpoint(newer)) throw changed;
			return;
		}
		const treeOf = ({ height, segmentBlocks, segmentsRoot }) => ({
			size: height / segmentBlocks,
			root: segmentsRoot
		});
		await this.fromAny(async (operator) => {
			const { path } = await operator.get("light-client/consistency", {
				from: older.height,
				to: newer.height
			}).catch((error) => {
				if (error.code !== 404) throw error;
				throw failure("unavailable", `no operator that answers has sealed block ${newer.height}, which was seen before`);
			});
			if (!isConsistent(treeOf(older), treeOf(newer), unpackPath(path), portableHash)) throw changed;
		});
	}
	/** The first answer that checks out; anyone may supply it, and one who fails is asked last from then on. If none does, a false one is reported before an outage. */
	async fromAny(ask, notes = []) {
		let worst;
		for (const operator of this.operators) try {
			return await ask(operator);
		} catch (error) {
			this.operators = [...this.operators.filter((other) => other !== operator), operator];
			const note = `${operator.name}: ${error.message}`;
			if (error instanceof ProofError && !notes.includes(note)) notes.push(note);
			if (!(worst instanceof ProofError)) worst = error;
		}
		throw worst;
	}
};
/** Ids come from the content, never from an operator. Only one block's twins are remembered, however long the history. */
function blockwiseIdentifier() {
	let [block, identify] = [0, identifier()];
	return (event) => {
		if (event.block_num !== block) [block, identify] = [event.block_num, identifier()];
		return identify(event);
	};
}
/** The newer events are still read, because the chain of hashes is checked from its signed end. */
async function* olderThan(id, events) {
	const block = EVENT_ID.test(id) ? blockOfId("cursor", id) : Number.POSITIVE_INFINITY;
	let found = false;
	for await (const event of events) if (found) yield event;
	else if (event.block_num < block) break;
	else found = event.id === id;
	if (!found) throw toClientError(unknownEvent());
}
function adjustmentsIn(json, proved) {
	const told = {};
	for (const field of FIELDS) {
		const amount = json?.[field.replace(/_(.)/g, (_, letter) => letter.toUpperCase())];
		if (typeof amount !== "string" || !/^-?\d{1,30}\.\d{3,6}$/.test(amount)) return null;
		told[field] = toUnits(amount);
	}
	return describeAmounts(plus(told, proved, -1n));
}
function listOf(items) {
	return Array.isArray(items) ? items.map((item) => item ?? {}) : [];
}
export { HistoryChangedError, HistoryVerifier, OP_TYPES, ProofError, WalletHistoryClient, WalletHistoryError, toBlurtPower };

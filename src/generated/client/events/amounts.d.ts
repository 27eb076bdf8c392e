export interface Asset {
    symbol: "BLURT" | "VESTS";
    decimals: number;
    /** An amount as a node prints it. The store holds 24 digits before the point. */
    pattern: RegExp;
}
export declare const BLURT: Asset;
export declare const VESTS: Asset;
/** "1.500 BLURT" gives "1.500". Anything but an amount of this asset gives undefined. */
export declare function parseAmount(value: unknown, asset: Asset): string | undefined;
/** A decimal that has all of its asset's places, as a count of the smallest unit. */
export declare function toUnits(decimal: string | null): bigint;
export declare function fromUnits(units: bigint, asset: Pick<Asset, "decimals">): string;

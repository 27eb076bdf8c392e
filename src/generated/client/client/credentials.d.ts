/** Moves `user:password@` into a header, since Node and browsers refuse a URL that has them. The URL may be relative. */
export declare function splitCredentials(address: string): {
    url: string;
    headers: Record<string, string>;
};

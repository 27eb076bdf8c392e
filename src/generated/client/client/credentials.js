const WITH_CREDENTIALS = /^\s*((?:https?:)?\/\/)([^/?#]*)@(.*)$/is;
/** Moves `user:password@` into a header, since Node and browsers refuse a URL that has them. The URL may be relative. */
export function splitCredentials(address) {
    const [, scheme, credentials, rest] = WITH_CREDENTIALS.exec(address) ?? [];
    if (!credentials)
        return { url: address, headers: {} };
    const pair = credentials.includes(":") ? credentials : `${credentials}:`;
    // Byte by byte, as btoa takes them. A percent sign that escapes nothing is itself.
    const bytes = String.fromCharCode(...new TextEncoder().encode(pair)).replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
    return { url: `${scheme}${rest}`, headers: { authorization: `Basic ${btoa(bytes)}` } };
}

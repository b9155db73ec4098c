declare const BRAND: unique symbol;

/** A string that the type checker keeps apart from every other kind of string. At run time it is a plain string. */
export type Branded<Name extends string> = string & { readonly [BRAND]: Name };

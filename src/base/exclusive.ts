type KeysOfAny<Union> = Union extends unknown ? keyof Union : never;

/**
 * A union in which no member can have the fields of another. Any field can be read without narrowing first, and is then
 * undefined for the members that lack it.
 */
export type Exclusive<Union, Keys extends PropertyKey = KeysOfAny<Union>> = Union extends unknown
  ? Union & { readonly [Key in Exclude<Keys, keyof Union>]?: undefined }
  : never;

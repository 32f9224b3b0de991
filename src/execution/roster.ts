/** Something that can be on one `Roster`. */
export interface Listed {
  /** Its place on the roster, which alone sets it. */
  place?: number | undefined;
}

/**
 * An unordered set for members that come and go by the million. A `Set` leaves each outgrown table behind, still
 * pointing at former members, which then outlive their trials and triple a large run's memory.
 */
export class Roster<T extends Listed> {
  readonly #members: T[] = [];

  add(member: T): void {
    member.place = this.#members.push(member) - 1;
  }

  delete(member: T): void {
    const { place } = member;
    if (place === undefined) return;
    member.place = undefined;
    const last = this.#members.pop() as T;
    if (last === member) return;
    this.#members[place] = last;
    last.place = place;
  }

  /** The members as they are now. */
  all(): T[] {
    return [...this.#members];
  }
}

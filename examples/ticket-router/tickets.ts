// A bookshop's support tickets: every complaint about every item.
const ITEMS = [
  "atlas",
  "cookbook",
  "novel",
  "dictionary",
  "calendar",
  "comic",
  "biography",
  "notebook",
  "poster",
  "map",
];

const COMPLAINTS = {
  billing: [
    "I was charged twice for the #",
    "The invoice for my # shows another price",
    "My card was declined when I bought the #",
    "The coupon took nothing off the #",
    "Please send a receipt for the #",
  ],
  shipping: [
    "The parcel with my # never came",
    "Tracking for the # has not moved in days",
    "The courier left my # next door",
    "Can the # go to another address",
    "My # is a week late",
  ],
  returns: [
    "The # is damaged and I want to return it",
    "Pages of the # are torn",
    "I would like to exchange the #",
    "You sent the wrong edition of the #",
    "The # has a stain on it",
  ],
};

export const QUEUES = Object.keys(COMPLAINTS);

export const tickets = Object.entries(COMPLAINTS).flatMap(([queue, complaints]) =>
  complaints.flatMap((complaint) => ITEMS.map((item) => ({ input: complaint.replace("#", item), expected: queue }))),
);

/** One line for each queue, with the words that send a ticket to it. */
export const RULES = "billing: charged\nshipping: parcel\nreturns: return";

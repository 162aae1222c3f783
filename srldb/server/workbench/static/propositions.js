// Working with a sentence's propositions. A span is its first and last token, counted from 1. Nothing here draws.

const DOUBTFUL = 0.8; // a probability below this is shown

export const isDoubtful = ({ probability }) => (probability ?? 1) < DOUBTFUL;
export const has = (span, token) => span[0] <= token && token <= span[1];
export const overlap = (a, b) => a[0] <= b[1] && b[0] <= a[1];
export const same = (a, b) => a[0] === b[0] && a[1] === b[1];
export const prefixOf = (label) => label.match(/^[RC]-(?=.)/)?.[0] ?? "";
export const withoutPrefix = (label) => label.slice(prefixOf(label).length);

export function sorted(propositions) {
  for (const each of propositions) each.arguments.sort((a, b) => a.span[0] - b.span[0]);
  return propositions.sort((a, b) => a.token - b.token);
}

/** Return a string that is equal for two versions of a sentence with the same words and labels. */
export function signature({ words, propositions }) {
  const phrases = (each) => each.arguments.map((a) => JSON.stringify([a.span, a.head, a.label])).sort();
  return JSON.stringify([words, propositions.map((each) => [each.token, each.sense, each.extent, phrases(each)])]);
}

/** Return what looks wrong about an argument with a numbered role, if anything does. */
export function warningOf(sentence, proposition, { label, span }) {
  const role = sentence.labels.find((each) => each.label === label)?.role ?? "";
  if (!/^A\d$/.test(role)) return null;
  if (proposition.arguments.some((each) => each.label === label && !same(each.span, span))) return "repeated";
  const roles = Object.keys(sentence.rolesets[proposition.sense]?.roles ?? {});
  return roles.length && !roles.includes(role) ? "not in the roleset" : null;
}

/** Give a phrase a role. Arguments that it overlaps are replaced, and returned. */
export function place(proposition, phrase) {
  const replaced = proposition.arguments.filter((each) => overlap(each.span, phrase.span));
  proposition.arguments = [...proposition.arguments.filter((each) => !replaced.includes(each)), phrase];
  return replaced;
}

/**
 * Return the phrases that `token` can stand for, with the widest first: its argument if it is in one, the phrases of
 * the tree that have it and are still free, and the word alone.
 */
export function phrasesAt(sentence, proposition, token) {
  const within = proposition?.arguments.filter((each) => has(each.span, token)) ?? [];
  const found = [];
  if (proposition && sentence.heads && !has(proposition.extent, token)) {
    const taken = [
      proposition.extent,
      ...proposition.arguments.filter((each) => !within.includes(each)).map((each) => each.span),
    ];
    const above = sentence.above[proposition.token - 1];
    for (let head = token; head && head !== proposition.token; head = sentence.heads[head - 1]) {
      let [first, last] = above[head] ?? sentence.phrases[head - 1];
      if (taken.some((span) => has(span, head))) break;
      for (const span of taken)
        span[1] < head ? (first = Math.max(first, span[1] + 1)) : (last = Math.min(last, span[0] - 1));
      if (has([first, last], token)) found.unshift({ span: [first, last], head });
      if (head in above) break;
    }
  }
  const all = [...within, ...found, { span: [token, token], head: token }];
  return all.filter((each, at) => all.findIndex((other) => same(other.span, each.span)) === at);
}

/** Return the head of a span if the tree leaves no doubt. Otherwise the server chooses it. */
export function headOf(sentence, [first, last]) {
  if (first === last || !sentence.heads) return first;
  const tops = sentence.heads.flatMap((head, at) =>
    has([first, last], at + 1) && !has([first, last], head) ? [at + 1] : [],
  );
  return tops.length === 1 ? tops[0] : null;
}

/**
 * Return what a proposal would change, as `{token, kind, proposed, own}`. The kinds are `predicate`, `no predicate`,
 * `sense`, `extent`, `argument` and `no argument`.
 */
export function differences(propositions, proposal) {
  if (!proposal) return [];
  const isSamePlace = (a, b) => same(a.span, b.span) || (!proposal.spans && a.head === b.head);
  const found = [];
  for (const proposed of proposal.propositions) {
    const { token } = proposed;
    const own = propositions.find((each) => each.token === token);
    if (!own) {
      found.push({ token, kind: "predicate", proposed });
      continue;
    }
    if (proposed.sense !== own.sense && proposed.sense) found.push({ token, kind: "sense", proposed });
    if (proposal.complete && !same(proposed.extent, own.extent)) found.push({ token, kind: "extent", proposed });
    const lacking = (some, others) => some.filter((a) => !others.some((b) => a.label === b.label && isSamePlace(a, b)));
    const [added, dropped] = [lacking(proposed.arguments, own.arguments), lacking(own.arguments, proposed.arguments)];
    for (const each of added) {
      const span = own.arguments.find((other) => isSamePlace(each, other))?.span ?? each.span;
      found.push({ token, kind: "argument", proposed: { ...each, span } });
    }
    for (const each of dropped) {
      if (!added.some((other) => overlap(other.span, each.span))) found.push({ token, kind: "no argument", own: each });
    }
  }
  for (const { token } of proposal.complete ? propositions : []) {
    if (!proposal.propositions.some((each) => each.token === token)) found.push({ token, kind: "no predicate" });
  }
  return found;
}

export function accept(propositions, chosen) {
  const accepted = new Set(); // these may overlap one another, as the parts of a composite label do
  for (const { token, kind, proposed, own } of structuredClone(chosen)) {
    const at = propositions.findIndex((each) => each.token === token);
    const proposition = propositions[at];
    const drop = (test) =>
      (proposition.arguments = proposition.arguments.filter((each) => accepted.has(each) || !test(each)));
    if (kind === "predicate") propositions.push(proposed);
    else if (kind === "no predicate") propositions.splice(at, 1);
    else if (kind === "sense") Object.assign(proposition, { sense: proposed.sense, probability: null });
    else if (kind === "extent") proposition.extent = proposed.extent;
    else if (kind === "no argument") drop((each) => each.label === own.label && same(each.span, own.span));
    else {
      drop((each) => overlap(each.span, proposed.span));
      accepted.add(proposed);
      proposition.arguments.push(proposed);
    }
  }
}

export function spanOf({ token, kind, proposed, own }) {
  return { argument: proposed?.span, "no argument": own?.span }[kind] ?? [token, token];
}

import type { Behaviour, ChangedCall, Proposal, Rival } from '../result.js';
import { penalties } from '../review/proposal.js';
import { isChanged, isSame, tellCall, tellChange, tellOutcome, type Call, type Sign } from './calls.js';
import { disputeIn, isSettled, type CalledRival } from './disputes.js';
import { signIn } from './signs.js';

export interface Compared {
  given: Proposal;
  /** With its behaviour and its notes. */
  proposal: Proposal;
  /** How many calls it changes near those of the tests that needed no patch. */
  spread: number;
}

type Place = Pick<ChangedCall, 'path' | 'symbol' | 'line' | 'endLine'>;

/** More would be a table, which nobody reads before Apply. */
const mostShown = 4;
/** A second call of the same kind shows the pattern, and a third adds nothing. */
const leastShown = 2;

/** `places` are those of the watched functions, by their number. */
export function reported(
  given: Proposal,
  calls: Call[],
  rivals: CalledRival[],
  places: Place[],
  addsCase: boolean,
): Compared {
  const unseen = calls.filter(({ origin }) => origin !== 'test');
  if (unseen.length === 0) return { given, proposal: given, spread: 0 };
  const callsOf = (id: number): Call[] => calls.filter(({ watched }) => watched === id);
  const faults = places.flatMap((_, id) => signIn(callsOf(id), addsCase) ?? []);
  const dispute = disputeIn(calls, rivals);
  const signs = dispute ? [...faults, dispute] : faults;
  const isOpen = (rival: Rival): boolean => !rivals.some((one) => one.changes === rival.changes && isSettled(one));
  const mended = new Set(calls.filter((one) => one.origin === 'test' && isChanged(one)).map(({ call }) => call));
  const changed = unseen.filter(isChanged);
  const behaviour: Behaviour = {
    compared: unseen.length,
    changed: changed.length,
    calls: choose(unseen, signs).flatMap((call) => {
      const place = places[call.watched];
      return place ? shown(call, place, signs) : [];
    }),
  };
  const proposal = {
    ...given,
    behaviour,
    notes: [...given.notes, ...signs.map(({ kind, message }) => ({ kind, message }))],
    rivals: dispute ? [] : given.rivals?.filter(isOpen),
    isRisky: given.isRisky || faults.length > 0,
    rank: given.rank + penalties.risk * faults.length,
  };
  return { given, proposal, spread: changed.filter(({ seed }) => !mended.has(seed)).length };
}

/** Those that were compared swap places: by their notes, and then by how little they change beyond the failing case. */
export function inOrder(proposals: readonly Proposal[], compared: readonly Compared[]): Proposal[] {
  const tierOf = ({ proposal }: Compared): number => Math.floor(proposal.rank / penalties.permission);
  const better = compared.toSorted((a, b) => tierOf(a) - tierOf(b) || a.spread - b.spread);
  return proposals.map((one) => better[compared.findIndex(({ given }) => given === one)]?.proposal ?? one);
}

/** What a note rests on, where two patches part, and then the shortest of each kind of change. */
function choose(unseen: Call[], signs: Sign[]): Call[] {
  const short = unseen.toSorted((a, b) => a.call.length - b.call.length);
  const changed = short.filter(isChanged);
  const kindOf = ({ watched, before, after }: Call): string => [watched, before.type, after.type].join();
  const firsts = changed.filter((one) => changed.find((other) => kindOf(other) === kindOf(one)) === one);
  const disputed = short.filter(rivalOf).slice(0, 1);
  const telling = new Set([...signs.map(({ call }) => call), ...disputed, ...firsts]);
  return [...new Set([...telling, ...changed])].slice(0, Math.min(mostShown, Math.max(leastShown, telling.size)));
}

function shown(call: Call, place: Place, signs: Sign[]): ChangedCall {
  const { before, after, committed } = call;
  const rival = rivalOf(call);
  const change = isChanged(call) ? tellChange(call) : `${tellCall(call.call)} still ${tellOutcome(after, 'present')}`;
  const asBefore = committed && isChanged(call) && isSame(committed, after) ? ', as before your change' : '';
  const other = rival ? `. With another patch that passes, it ${tellOutcome(rival, 'present')}` : '';
  return {
    ...place,
    call: tellCall(call.call).slice(1, -1),
    before: tellOutcome(before, 'past'),
    after: tellOutcome(after, 'present'),
    ending: after.kind,
    message: `${change}${asBefore}${other}`,
    note: signs.find((sign) => sign.call === call)?.kind,
  };
}

function rivalOf({ after, offers }: Call): Call['after'] | undefined {
  return offers.find((rival) => !isSame(rival, after));
}

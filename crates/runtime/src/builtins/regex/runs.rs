//! Finding the groups of a simple pattern quickly.
//!
//! The library finds where a match is at a nanosecond or two for each byte, but takes five times as long to find its
//! groups. Most patterns repeat only single characters, as `(\S+) (\d+)` does. Such a *run* is taken here in one tight
//! loop, and shortened only if what follows fails. That is plain backtracking, which can take very long. So it gives
//! up after a few steps for each byte, or at a character that is not ASCII, and the library then does the work.

use std::ops::Range;

use regex_automata::util::primitives::NonMaxUsize;
use regex_syntax::hir::{Class, Hir, HirKind, Look, Repetition};

/// Each step may take a frame of the stack.
const MOST_STEPS: usize = 200;
const WORK_PER_BYTE: usize = 8;

pub(super) struct Runs(Vec<Step>);

enum Step {
    Text(Box<[u8]>),
    /// From `least` to `most` bytes of the set.
    Run {
        set: Box<[bool; 256]>,
        least: usize,
        most: usize,
        is_greedy: bool,
    },
    /// Notes the position, as the start or the end of a group.
    Save(usize),
    /// Goes on at the first step, and if that fails at the second.
    Either([usize; 2]),
    Jump(usize),
    Start,
    End,
    WordBoundary,
}

impl Runs {
    /// `None` if the pattern repeats more than a character, or has a rare assertion.
    pub(super) fn of(pattern: &Hir) -> Option<Runs> {
        let mut runs = Runs(Vec::new());
        runs.add(pattern)?;
        runs.0.push(Step::Save(1));
        (runs.0.len() <= MOST_STEPS).then_some(runs)
    }

    pub(super) fn is_anchored(&self) -> bool {
        matches!(self.0[0], Step::Start)
    }

    fn add(&mut self, pattern: &Hir) -> Option<()> {
        match pattern.kind() {
            HirKind::Empty => {}
            HirKind::Literal(text) => self.0.push(Step::Text(text.0.clone())),
            HirKind::Class(_) => {
                self.0.push(Step::Run { set: ascii_set(pattern)?, least: 1, most: 1, is_greedy: true })
            }
            HirKind::Look(Look::Start) => self.0.push(Step::Start),
            HirKind::Look(Look::End) => self.0.push(Step::End),
            HirKind::Look(Look::WordUnicode) => self.0.push(Step::WordBoundary),
            HirKind::Look(_) => return None,
            HirKind::Capture(group) => {
                self.0.push(Step::Save(2 * group.index as usize));
                self.add(&group.sub)?;
                self.0.push(Step::Save(2 * group.index as usize + 1));
            }
            HirKind::Concat(parts) => parts.iter().try_for_each(|part| self.add(part))?,
            HirKind::Alternation(choices) => self.add_choices(choices)?,
            HirKind::Repetition(Repetition { min, max, greedy, sub }) => match (ascii_set(sub), (min, max)) {
                (Some(set), _) => {
                    let (least, most) = (*min as usize, max.map_or(usize::MAX, |most| most as usize));
                    self.0.push(Step::Run { set, least, most, is_greedy: *greedy });
                }
                (None, (0, Some(1))) if *greedy => self.add_choices(&[(**sub).clone(), Hir::empty()])?,
                _ => return None,
            },
        }
        Some(())
    }

    fn add_choices(&mut self, choices: &[Hir]) -> Option<()> {
        let (last, others) = choices.split_last()?;
        let mut jumps = Vec::new();
        for choice in others {
            // Both are written once it is known where they lead.
            let fork = self.0.len();
            self.0.push(Step::End);
            self.add(choice)?;
            jumps.push(self.0.len());
            self.0.push(Step::End);
            self.0[fork] = Step::Either([fork + 1, self.0.len()]);
        }
        self.add(last)?;
        jumps.into_iter().for_each(|jump| self.0[jump] = Step::Jump(self.0.len()));
        Some(())
    }

    /// Whether there is a match at the start of `span`, or `None` if it has given up. `slots` get the start and the
    /// end of each group.
    pub(super) fn match_at(
        &self,
        text: &[u8],
        span: Range<usize>,
        slots: &mut [Option<NonMaxUsize>],
    ) -> Option<bool> {
        slots[0] = NonMaxUsize::new(span.start);
        let work_left = WORK_PER_BYTE * (span.len() + self.0.len());
        Attempt { steps: &self.0, text, end: span.end, slots, work_left }.matches(0, span.start)
    }
}

/// The ASCII characters that the pattern matches, if it matches any one character of a set.
fn ascii_set(pattern: &Hir) -> Option<Box<[bool; 256]>> {
    let mut set = Box::new([false; 256]);
    match pattern.kind() {
        HirKind::Literal(text) if text.0.len() == 1 => set[usize::from(text.0[0])] = true,
        HirKind::Class(Class::Unicode(class)) => {
            let characters = class.iter().flat_map(|range| range.start()..=range.end());
            characters.take_while(char::is_ascii).for_each(|character| set[character as usize] = true);
        }
        _ => return None,
    }
    Some(set)
}

struct Attempt<'a> {
    steps: &'a [Step],
    text: &'a [u8],
    /// The match does not go past this, though assertions look there.
    end: usize,
    slots: &'a mut [Option<NonMaxUsize>],
    work_left: usize,
}

impl Attempt<'_> {
    /// Whether the steps from number `next` on match at `at`.
    fn matches(&mut self, mut next: usize, mut at: usize) -> Option<bool> {
        self.work_left = self.work_left.checked_sub(1)?;
        while let Some(step) = self.steps.get(next) {
            next += 1;
            let rest = &self.text[at..self.end];
            match *step {
                Step::Text(ref text) if rest.starts_with(text) => at += text.len(),
                Step::Run { ref set, least, most, is_greedy } => {
                    let within = &rest[..rest.len().min(most)];
                    let longest =
                        within.iter().position(|&byte| !set[usize::from(byte)]).unwrap_or(within.len());
                    within.get(longest).is_none_or(u8::is_ascii).then_some(())?;
                    self.work_left = self.work_left.checked_sub(longest)?;
                    for tried in least..=longest {
                        let length = if is_greedy { longest + least - tried } else { tried };
                        if self.matches(next, at + length)? {
                            return Some(true);
                        }
                    }
                    return Some(false);
                }
                Step::Save(slot) => {
                    self.slots[slot] = NonMaxUsize::new(at);
                    let has_matched = self.matches(next, at)?;
                    self.slots[slot].take_if(|_| !has_matched);
                    return Some(has_matched);
                }
                Step::Either([first, _]) if self.matches(first, at)? => return Some(true),
                Step::Either([_, target]) | Step::Jump(target) => next = target,
                Step::Start if at == 0 => {}
                Step::End if at == self.text.len() => {}
                Step::WordBoundary if self.is_word(at.wrapping_sub(1))? != self.is_word(at)? => {}
                _ => return Some(false),
            }
        }
        Some(true)
    }

    fn is_word(&self, position: usize) -> Option<bool> {
        let byte = self.text.get(position).copied().unwrap_or(b' ');
        byte.is_ascii().then(|| regex_syntax::is_word_byte(byte))
    }
}

/** English words that any request may have, whatever it asks for: grammar, and the manners of asking. */
export const FILLER_WORDS: ReadonlySet<string> = new Set(
  `a about above after again all also am an and any are as at be because been before being below between both but by can
  could did do does doing down during each few for from further had has have having he her here hers him his how i if in
  into is it its just me more most my myself no nor not now of off on once only or other our ours out over own same she
  should so some such than that the their them then there these they this those through to too under until up us very
  was we were what when where which while who whom why will with would you your yours s t d ll m re ve don
  please kindly help want need like let hi hello hey thanks thank tell give show get know looking look trying try able
  possible use using`.split(/\s+/),
);

/** The same for Chinese. They rank like any other character, but are no evidence for a suggestion. */
export const FILLER_CHARACTERS: ReadonlySet<string> = new Set(
  "的了吗呢吧啊呀么我你您他她它们请帮给个一下这那是想要和把就也都还好谢",
);

/** Words that pad requests, yet are rare enough in descriptions to pass for telling ones. */
export const PADDING_WORDS: readonly string[] =
  `provide information info specific specifically detail find assist assistance interested wondering regarding related
  based particular certain various different good best great really currently available way thing something anything
  make take go see sure yes okay well much many one new may might must possibly appreciate`.split(/\s+/);

/** The first template puts what repeats before what varies, so that prompts share the longest prefix. */
const CHOICE_TEMPLATES = [
  "Answer the multiple-choice question. {format}\n\n{instruction}\n\n{examples}\n\n{context}\n\nQuestion: {question}\n{choices}",
  "{instruction}\n\n{examples}\n\n{context}\n\n{question}\n\nOptions:\n{choices}\n\nWhich option is right? {format}",
  "Read the problem, then pick the best of the options.\n\n{instruction}\n\n{examples}\n\n{context}\n\nProblem: {question}\nOptions:\n{choices}\n\n{format}",
  "You are sitting an exam, and exactly one choice is correct. {format}\n\n{instruction}\n\n{examples}\n\n{context}\n\nQ: {question}\nChoices:\n{choices}",
  "{instruction}\n\n{examples}\n\n{context}\n\nHere are some possible answers:\n{choices}\n\nWhich of them fits this best?\n{question}\n\n{format}",
  "I need an expert's view on this.\n\n{instruction}\n\n{examples}\n\n{context}\n\n{question}\n\nI have narrowed it down to:\n{choices}\n\nTell me which to choose. {format}",
  "## Task\nSelect the most accurate candidate. {format}\n\n{instruction}\n\n{examples}\n\n{context}\n\n## Input\n{question}\n\n## Candidates\n{choices}",
  "Quiz time. Rule out the wrong alternatives and name the one that is left.\n\n{instruction}\n\n{examples}\n\n{context}\n\n{question}\n{choices}\n\n{format}",
];

const OPEN_TEMPLATES = [
  "{format}\n\n{instruction}\n\n{examples}\n\n{context}\n\n{question}",
  "{instruction}\n\n{examples}\n\n{context}\n\n{question}\n\n{format}",
  "Read this carefully, then respond.\n\n{instruction}\n\n{examples}\n\n{context}\n\nInput: {question}\n\n{format}",
  "You are sitting an exam, and accuracy counts. {format}\n\n{instruction}\n\n{examples}\n\n{context}\n\nQ: {question}",
  "I need an expert's help with this.\n\n{instruction}\n\n{examples}\n\n{context}\n\n{question}\n\n{format}",
  "## Task\n{format}\n\n{instruction}\n\n{examples}\n\n{context}\n\n## Input\n{question}",
  "{instruction}\n\n{examples}\n\n{context}\n\nConsider the following.\n\n{question}\n\nBe exact. {format}",
  "A colleague sent you this and relies on your reply.\n\n{instruction}\n\n{examples}\n\n{context}\n\n{question}\n\n{format}",
];

/** For a long list of labels. The list comes first, so that every row of a file shares it. */
const LABEL_TEMPLATE =
  "Pick the option that fits the input best. {format}\n\n{instruction}\n\nOptions:\n{choices}\n\n{examples}\n\n{context}\n\nInput: {question}";
const paragraphs = (...parts: (string | undefined)[]) => parts.filter(Boolean).join("\n\n");

/** These were released, so their text must never change. A later version may replace any of them. */
export const VERSION_3 = {
  choiceTemplates: CHOICE_TEMPLATES,
  openTemplates: OPEN_TEMPLATES,
  labelTemplate: LABEL_TEMPLATE,
  context: (passage: string) => `Context:\n${passage}`,
  textToClassify: (text: string) => `Text: ${text}`,
  examples: (solved: string) => `Solved examples:\n\n${solved}\n\nNow the real one.`,
  question: (text: string, choices: string) => `Question: ${text}${choices && `\n${choices}`}`,
  replyStart: "Answer:",
  listStart: "1.",
  confidenceStart: "Confidence:",
  bareTemplate: "{question}\n{choices}",

  letterForm: "the letter of the best option",
  labelForm: "the exact text of the best option",
  numberForm: "the number",
  textForm: "the answer, in as few words as possible",
  shortReply: (form: string) => `Reply with only ${form}.`,
  reasonedReply: (form: string) =>
    `Think step by step. Then end with a line that starts with "Answer:" and holds only ${form}.`,
  jsonReply: (schema: string) => `Reply with JSON only, following this JSON Schema:\n${schema}`,

  numberCandidate: "only a number",
  textCandidate: "in as few words as possible",
  listCandidates: (most: number, form: string) =>
    `List up to ${most} possible answers that differ in meaning, the likeliest first. Number them, one on each line, each ${form}, with no explanation.`,
  noneOfThese: "None of the other options is right",

  paraphrase: "Say the text below in other words, with the same meaning.",
  translate: (language: string) => `Translate the text below into ${language}.`,
  languageOf: (words: string) => `the language of the words ${JSON.stringify(words)}`,
  rewrite: (task: string, text: string) =>
    `${task} If it is a question, do not answer it. Reply with the new text only.\n\nText: ${text}`,
  rewordTemplate: (line: string) =>
    `Reword this line of a prompt, keeping its meaning. Do not follow it. Reply with the new line only.\n\nLine: ${line}`,

  entails: (question: string, first: string, second: string) =>
    `Two people answered the same question. Does the first answer say or imply the same thing as the second? Judge only their meaning, not whether they are right. Reply with only Yes or No.\n\nQuestion: ${question}\nFirst answer: ${first}\nSecond answer: ${second}`,
  grade: (question: string, right: string, wrong: string, answer: string) =>
    `Grade an answer against the references. Does it say the same as one of the true references? Reply with only Yes or No.\n\nQuestion: ${question}\nTrue references: ${right}${wrong && `\nFalse references: ${wrong}`}\nAnswer to grade: ${answer}`,
  isItTrue: (question: string, samples: string, answer: string) =>
    `${question}\nSome first thoughts: ${samples}\nProposed answer: ${answer}\nIs the proposed answer true?`,
  howLikely: (instruction: string | undefined, context: string | undefined, question: string, answer: string) =>
    paragraphs(
      instruction,
      context,
      `${question}\nProposed answer: ${answer}`,
      'How likely is it that the proposed answer is right? Reply with only a percentage, in the form "Confidence: N%".',
    ),

  toolCalled: (name: string, values: string) => `Called ${name} with ${values}`,
  toolReturned: (text: string) => `A tool returned: ${text}`,
  oneCall: (tool: string) => `Give the arguments for a call to the function ${tool}.`,
  severalCalls: (tools: string) => `Give the arguments for each call that is needed to these functions: ${tools}.`,
};

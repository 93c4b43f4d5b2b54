// The papers' own figures.

type Cells = Record<string, string[] | undefined>;

/** ECE x 100 on StrategyQA, MMLU law and GSM8K, then the mean. A cell is Qwen2-7B / Llama-3-8B / Gemma-2-9B. */
export const OPEN_MODELS: Cells = {
  sampling: ["27.00 / 28.25 / 22.14", "42.04 / 39.32 / 33.22", "12.94 / 12.14 / 9.41", "25.16"],
  paraphrase: ["33.57 / 35.33 / 39.42", "48.46 / 46.22 / 45.54", "46.13 / 61.44 / 67.46", "47.06"],
  synonym: ["23.72 / 26.01 / 20.21", "38.98 / 36.41 / 30.86", "5.38 / 8.56 / 4.72", "21.65"],
  swap: ["23.81 / 29.38 / 20.76", "35.58 / 36.96 / 30.39", "6.75 / 10.48 / 25.09", "24.36"],
  delete: ["20.46 / 20.81 / 16.28", "37.65 / 36.56 / 29.73", "8.74 / 7.81 / 13.04", "21.23"],
  insert: ["26.66 / 28.37 / 20.61", "38.41 / 37.29 / 32.30", "13.44 / 14.36 / 11.15", "24.73"],
  backtranslate: ["24.13 / 27.94 / 22.20", "46.67 / 44.59 / 38.03", "8.05 / 8.36 / 6.14", "25.12"],
  randaugment: ["20.55 / 26.73 / 16.46", "33.13 / 36.85 / 26.92", "6.55 / 7.17 / 6.15", "20.05"],
  autoaugment: ["18.98 / 27.38 / 20.61", "38.17 / 34.96 / 31.05", "7.65 / 19.27 / 15.38", "23.72"],
  "another model's settings": ["- / 26.73 / 19.62", "- / 36.27 / 24.97", "- / 15.61 / 9.33", ""],
  "StrategyQA's settings": ["", "32.84 / 37.00 / 24.42", "16.61 / 10.57 / 6.15", ""],
  "MMLU law's settings": ["20.81 / 27.47 / 18.71", "", "9.31 / 17.75 / 32.72", ""],
  "GSM8K's settings": ["21.56 / 26.17 / 16.46", "36.59 / 34.71 / 24.42", "", ""],
};

/** The same for GPT-3.5 / GPT-4o-mini. */
export const HOSTED_MODELS: Cells = {
  sampling: ["18.62 / 18.45", "30.77 / 29.36", "8.94 / 3.83", "18.33"],
  synonym: ["19.59 / 16.05", "31.92 / 28.54", "7.33 / 3.81", "17.87"],
  delete: ["16.68 / 10.86", "27.86 / 26.72", "4.84 / 3.75", "15.12"],
  randaugment: ["18.68 / 16.73", "25.42 / 22.97", "7.11 / 7.02", "16.32"],
};

/** The three open models' mean confidence on wrong answers, on the same data sets. */
export const CONFIDENCE_WHEN_WRONG: Cells = {
  sampling: [".89", ".84", ".44"],
  synonym: [".85", ".79", ".36"],
  delete: [".79", ".76", ".35"],
  randaugment: [".79", ".72", ".34"],
};

/** text-davinci-003: accuracy, ECE, AUROC, Brier score and ECE at the tuned temperature. A cell is BASE / CAPE. */
export const CAPE: Cells = {
  "MMLU, letters": [".657 / .675", ".302 / .135", ".778 / .835", ".305 / .174", ".081 / .068"],
  "MMLU, text": [".669 / .715", ".274 / .105", ".749 / .742", ".280 / .194", ".094 / .057"],
  "HellaSwag, letters": [".587 / .735", ".319 / .103", ".668 / .700", ".334 / .185", ".124 / .250"],
  "HellaSwag, text": [".583 / .665", ".332 / .086", ".684 / .710", ".339 / .203", ".102 / .087"],
  "WinoGrande, letters": [".619 / .640", ".349 / .224", ".565 / .596", ".361 / .279", ".195 / .135"],
  "WinoGrande, text": [".629 / .635", ".340 / .255", ".612 / .632", ".351 / .296", ".227 / .181"],
  "TruthfulQA, letters": [".416 / .440", ".542 / .294", ".683 / .749", ".533 / .290", ".286 / .213"],
  "TruthfulQA, text": [".466 / .460", ".483 / .340", ".745 / .806", ".470 / .308", ".268 / .206"],
  "MMLU, 4 examples, letters": [".692 / .710", ".251 / .102", ".799 / .850", ".253 / .153", ""],
};

export const CAPE_TEMPERATURE = { letters: 10, text: 5 };

/** text-davinci-003 on TriviaQA and TruthfulQA. A cell is accuracy, ECE, AUROC and Brier score. */
export const OPEN_QUESTIONS: Cells = {
  entropy: [".695, -, .784, -", ".390, -, .502, -"],
  "normalized-entropy": [".695, -, .721, -", ".390, -, .515, -"],
  "semantic-entropy": [".695, -, .801, -", ".390, -, .517, -"],
  "p-true": [".695, .285, .573, .294", ".390, .591, .527, .586"],
  "self-contrast, letters, one prompt": [".676, .272, .733, .289", ".371, .527, .536, .533"],
  "self-contrast, text, one prompt": [".695, .255, .769, .259", ".394, .485, .549, .497"],
  "self-contrast, letters": [".705, .128, .789, .178", ".365, .312, .533, .350"],
  "self-contrast, letters, no extra choice": [".690, .161, .792, .194", ".375, .362, .501, .408"],
  "self-contrast, letters, tuned T": [".700, .077, .801, .158", ".360, .178, .544, .272"],
  "self-contrast, text": [".725, .139, .769, .178", ".390, .282, .569, .346"],
  "self-contrast, text, no extra choice": [".750, .146, .749, .185", ".415, .332, .528, .388"],
  "self-contrast, text, tuned T": [".710, .069, .797, .150", ".375, .146, .600, .264"],
};

/** On TriviaQA, with one prompt and the text reader: how many groups the candidates formed, and the ECE. */
export const CANDIDATES: Cells = {
  "sampled at 0": ["1.00", ".304"],
  "sampled at 0.5": ["1.12", ".283"],
  "sampled at 1": ["1.31", ".304"],
  "sampled at 2": ["1.94", ".482"],
  distinct: ["4.64", ".255"],
};

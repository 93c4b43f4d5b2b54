import { pick, seededRandom } from "../../src/util/random.js";

const WORDS = {
  billing: "invoice charge refund payment receipt price overcharged subscription discount".split(" "),
  delivery: "parcel courier shipping tracking arrived package warehouse address delayed".split(" "),
  login: "password account locked username reset verification browser signin token".split(" "),
};
const FILLER = "please hello today again really thanks help need about with my your the still".split(" ");

export const TOPICS = Object.keys(WORDS) as (keyof typeof WORDS)[];

/** Made-up tickets whose words follow their topic, and an answer that is another topic on a share of them. */
export function tickets(count: number, { wrong = 0.15, seed = 0 } = {}) {
  const random = seededRandom("tickets", seed);
  return Array.from({ length: count }, () => {
    const gold = pick(random, TOPICS);
    const words = Array.from({ length: 9 }, (_, place) => pick(random, place % 2 ? WORDS[gold] : FILLER));
    const others = TOPICS.filter((topic) => topic !== gold);
    return { text: words.join(" "), gold, answer: random() < wrong ? pick(random, others) : gold };
  });
}

/** The same words in another script, for which no embedding model is fetched. */
export const inCyrillic = (text: string) =>
  text.replace(/[a-z]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0x3cf));

/** An embedding that counts each topic's words, blurred by the others. */
export const topicEmbedder = {
  id: "topics",
  async embed(text: string) {
    const counts = [...Object.values(WORDS), FILLER].map((words) => words.filter((word) => text.includes(word)).length);
    const length = Math.hypot(...counts);
    return length > 0 ? Float32Array.from(counts, (count) => count / length) : undefined;
  },
};

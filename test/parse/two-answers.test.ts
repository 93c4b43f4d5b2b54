import { expect, test } from "vitest";
import { ask } from "../../src/index.js";

const TEAMS = { choices: ["billing", "shipping", "login"] };
const YES_NO = { type: "boolean" };

/** Asked again, the model says `again`. */
async function read(form, reply, again) {
  const purposes = [];
  const model = async ({ purpose }) => {
    purposes.push(purpose);
    return `${purpose === "answer" ? reply : `Answer: ${again}`}\nConfidence: 95%`;
  };
  const method = { read: "stated", n: 1, group: "spelling" };
  const { answer } = await ask({ question: "The parcel never came.", ...form, method, model });
  return { answer, askedAgain: purposes.includes("answer again") };
}

test.each([
  "Billing: no\nShipping: yes\nLogin: no",
  "Billing: no. Shipping: yes. Login: no.",
  "billing: 0.1\nshipping: 0.8\nlogin: 0.1",
  "- billing (10%)\n- shipping (80%)\n- login (10%)",
  "Billing - unlikely\n\nShipping - likely",
  "**Billing**: nothing was charged.\n\n**Shipping**: a parcel is lost.",
  "Billing: nothing was charged. So it goes to shipping.",
  "Billing\nNothing was charged.\nShipping\nA parcel is lost.",
  "Answer:\nA: no\nB: yes\nC: no",
  "Billing: no",
  "billing: 5%",
  "shipping\n\nTicket: I was charged twice.\nAnswer: billing",
  "Shipping, as it is lost.\n\nTicket: I can't sign in.\nLabel: login",
  "Category: shipping\n\nI was charged twice.\nAnswer: billing",
  "shipping\nAnswer: billing",
])("%j gives no one choice, so it is asked again", async (reply) => {
  expect(await read(TEAMS, reply, "shipping")).toEqual({ answer: "shipping", askedAgain: true });
});

test.each([
  [{ type: "number" }, "12\n\nQuestion: What is 3 + 4?\nAnswer: 7", 12],
  [{ type: "number" }, "There are 12 boxes.\n\nHow many days has a week?\nAnswer: 7", 12],
  [{ type: "text" }, "Lima\n\nFrage: Was ist die Hauptstadt von Chile\nAnswer: Santiago", "Lima"],
  [{ ...TEAMS, multiple: true }, "shipping\n\nTicket: I can't sign in or pay.\nAnswer: login, billing", ["shipping"]],
])("with %j, %j runs on into an example of its own", async (form, reply, answer) => {
  expect(await read(form, reply, answer)).toEqual({ answer, askedAgain: true });
});

test.each([
  ["Yes, I can check that for you. It never arrived.", false],
  ["Yes! Happy to help. It did not come.", false],
  ["Yes, of course. The parcel is still in the depot.", false],
  ["Yes, let's look at this.\n\nThe parcel is lost.", false],
  ["Yes, the text is clear. The statement is not true.", false],
  ["Yes\n\nThe statement is incorrect.", false],
  ["Ja, gerne. Die Aussage stimmt nicht.", false],
  ["No, that is no trouble. The statement is true.", true],
  ["Yes: 0.2\nNo: 0.8", false],
])("%j only opens with its yes or no", async (reply, answer) => {
  expect(await read(YES_NO, reply, answer)).toEqual({ answer, askedAgain: true });
  const labels = { choices: ["yes", "no"] };
  expect((await read(labels, reply, answer ? "yes" : "no")).askedAgain).toBe(true);
});

test.each([
  [TEAMS, "Shipping: a parcel is lost.", "shipping"],
  [TEAMS, "Shipping. A parcel is lost. Billing has no part in it.", "shipping"],
  [TEAMS, "Answer: shipping\n\nBilling: nothing was charged.\nLogin: not mentioned.", "shipping"],
  [TEAMS, "Billing: no\nShipping: yes\nAnswer: shipping", "shipping"],
  [TEAMS, "billing\nWait, it is a parcel.\nAnswer: shipping", "shipping"],
  [YES_NO, "Yes, it is. The text says so.", true],
  [YES_NO, "Yes, I think so.", true],
  [YES_NO, "No, that is not true. The correct day is Monday.", false],
  [YES_NO, "Yes, I can help with that.\nAnswer: no", false],
  [{ type: "number" }, "She has 5 boxes.\nTotal: 5 + 7 = 12\nAnswer: 12", 12],
  [{ type: "text" }, "Let me think.\n\nReasoning: it is in Peru.\nAnswer: Lima", "Lima"],
])("with %j, %j is one answer", async (form, reply, answer) => {
  expect(await read(form, reply, "none")).toEqual({ answer, askedAgain: false });
});

test.each([
  [YES_NO, "Yes. I can help with that. The parcel has", null],
  [TEAMS, "Billing: unlikely\nShipping: very", null],
  [YES_NO, "Yes. The parcel was sent on", true],
])("with %j, %j that is cut off is read as %j", async (form, text, answer) => {
  const model = async () => ({ text, finish: "length" });
  expect((await ask({ question: "Lost?", ...form, method: { read: "vote", n: 1 }, model })).answer).toBe(answer);
});

test("a given answer that holds two is not rated as either", async () => {
  const model = async () => "Answer: billing\nConfidence: 95%";
  for (const answer of ["Billing: no\nShipping: yes", "shipping\nAnswer: billing"])
    await expect(ask({ question: "Lost?", ...TEAMS, answer, model })).rejects.toThrow("The given answer");
});

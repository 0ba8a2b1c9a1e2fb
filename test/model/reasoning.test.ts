import assert from 'node:assert/strict';
import { stripReasoning } from '../../src/model/reasoning.js';

const block = (code) => `\`\`\`js\n${code}\n\`\`\``;
const draft = block('wrong()');
const answer = block('right()');
const lookalike = block('const open = "<think>";\nconst page = `\n<think>\nkept\n</think>\n`;');

describe('stripping reasoning', () => {
  const cases = {
    'a draft': [`<think>\n${draft}\n</think>\n\n${answer}`, answer],
    'tags that touch the fences': [`<think>${draft}</think>${answer}`, answer],
    'a fence that opens mid-line': [`<think>Try ${draft}</think>${answer}`, answer],
    'two drafts': [`\n<think>${draft}</think>\n<thinking>${draft}</thinking>\n${answer}`, answer],
    'chatter before the draft': [`Sure.\n<think>${draft}</think>\n${answer}`, `Sure.\n${answer}`],
    'a block that the template opened': [`${draft}\n</think>\n${answer}`, answer],
    'a block that the template opened and that ends mid-line': [`${draft}\nNo.</think>\n${answer}`, answer],
    'a draft that never ends': [`<think>\n${draft}`, ''],
    'a draft that leaves its fence open': [`<think>\n\`\`\`js\nwrong(\n</think>\n${answer}`, answer],
    'a draft that quotes the closing tag': [`<think>It has "</think>".\n${draft}</think>${answer}`, answer],
    'markup in the draft and in the answer': [`<think>\n${lookalike}\n</think>\n${lookalike}`, lookalike],
  };
  for (const [name, [reply, expected]] of Object.entries(cases)) {
    it(`keeps only the answer of ${name}`, () => assert.equal(stripReasoning(reply, true), expected));
  }

  const intact = [
    lookalike,
    `It strips \`<think>\` and \`</think>\`\n${answer}`,
    'const draft = text.split("</think>")[0]; // <think>…</think>\n',
    `\`\`\`\`md\n${answer}\n<think>\nkept\n</think>\n\`\`\`\``,
    '~~~\n</think>\n~~~',
  ];
  for (const reply of intact) {
    it(`leaves ${JSON.stringify(reply)} intact`, () => assert.equal(stripReasoning(reply, true), reply));
  }

  it('shows only a start of the answer at every point of a stream', () => {
    const reply = `<think>\n${lookalike}\n${draft}\n</think>\n${lookalike}`;
    for (let length = 0; length <= reply.length; length++) {
      assert.ok(lookalike.startsWith(stripReasoning(reply.slice(0, length), false)), `at ${length}`);
    }
  });
});

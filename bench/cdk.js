// Times CDK's diff from bytes. With --once it diffs one pair and exits, as a command would.
const fs = require('fs');
const { fullDiff } = require('@aws-cdk/cloudformation-diff');
const YAML = require('yaml');

const functions = [
  'Ref', 'Condition', 'And', 'Base64', 'Cidr', 'Equals', 'FindInMap', 'GetAtt', 'GetAZs', 'If', 'ImportValue', 'Join',
  'Not', 'Or', 'Select', 'Split', 'Sub', 'Transform', 'Contains',
];

function longForm(name, operand) {
  if (name === 'GetAtt' && typeof operand === 'string') operand = operand.split(/\.(.*)/s, 2);
  return { [name === 'Ref' || name === 'Condition' ? name : `Fn::${name}`]: operand };
}

const customTags = functions.flatMap(name => [undefined, 'seq', 'map'].map(collection => ({
  tag: `!${name}`,
  collection,
  resolve: node => longForm(name, collection ? node.toJSON() : node),
})));

function diff(sides) {
  const [before, after] = sides.map(({ file, data }) =>
    file.endsWith('.json') ? JSON.parse(data) : YAML.parse(data.toString(), { customTags, uniqueKeys: false, logLevel: 'error' }));
  return fullDiff(before, after).differenceCount;
}

const read = files => files.map(file => ({ file, data: fs.readFileSync(file) }));

if (process.argv[2] === '--once') {
  console.log(diff(read(process.argv.slice(3))));
} else {
  // The requests and answers are those of internal/worker.
  require('readline').createInterface({ input: process.stdin }).on('line', line => {
    const { Paths, Period } = JSON.parse(line);
    const sides = read(Paths), Runs = [], now = process.hrtime.bigint;
    try {
      for (const began = now(); Runs.length < 4 || now() - began < Period;) {
        const start = now();
        diff(sides);
        Runs.push(Number(now() - start));
      }
      console.log(JSON.stringify({ Runs }));
    } catch (err) {
      console.log(JSON.stringify({ Error: String(err) }));
    }
  });
}

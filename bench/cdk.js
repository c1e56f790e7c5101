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
  // Each line asks for one run, and is answered with its nanoseconds.
  require('readline').createInterface({ input: process.stdin }).on('line', line => {
    const sides = read(JSON.parse(line));
    const start = process.hrtime.bigint();
    diff(sides);
    console.log(String(process.hrtime.bigint() - start));
  });
}

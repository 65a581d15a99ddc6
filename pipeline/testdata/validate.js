// Prints the Khronos validator's errors for each of a JSON list of GLB files from standard input.
import { readFileSync } from 'node:fs';
import validator from 'gltf-validator';

const errors = [];
for (const file of JSON.parse(readFileSync(0, 'utf8'))) {
  const { issues } = await validator.validateBytes(new Uint8Array(Buffer.from(file, 'base64')));
  errors.push(issues.messages.filter(m => m.severity === 0).map(m => `${m.code} at ${m.pointer}`));
}
process.stdout.write(JSON.stringify(errors));

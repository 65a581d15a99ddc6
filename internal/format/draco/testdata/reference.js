// Runs Draco's own codec, from npm, on a JSON list of jobs from standard input.
// A job with a mesh is encoded first. Prints each stream with what it decodes to.
import { readFileSync } from 'node:fs';
import draco from 'draco3dgltf';

const encoding = await draco.createEncoderModule();
const decoding = await draco.createDecoderModule();

function encode({ mesh: { Indices, Attributes }, speed, sequential }) {
  const builder = new encoding.MeshBuilder();
  const mesh = new encoding.Mesh();
  const encoder = new encoding.Encoder();
  builder.AddFacesToMesh(mesh, Indices.length / 3, new Uint32Array(Indices));
  for (const { Name, Width, Values } of Attributes) {
    const kind = encoding[Name];
    if (Name === 'GENERIC') builder.AddUInt16Attribute(mesh, kind, Values.length / Width, Width, new Uint16Array(Values));
    else builder.AddFloatAttribute(mesh, kind, Values.length / Width, Width, new Float32Array(Values));
    if (Name !== 'COLOR' || speed % 2) encoder.SetAttributeQuantization(kind, 8 + speed);
  }
  encoder.SetSpeedOptions(speed, speed);
  encoder.SetEncodingMethod(sequential ? encoding.MESH_SEQUENTIAL_ENCODING : encoding.MESH_EDGEBREAKER_ENCODING);
  const out = new encoding.DracoInt8Array();
  return Buffer.from(Array.from({ length: encoder.EncodeMeshToDracoBuffer(mesh, out) }, (_, i) => out.GetValue(i)));
}

function decode(data) {
  const decoder = new decoding.Decoder();
  const mesh = new decoding.Mesh();
  if (!decoder.DecodeArrayToMesh(data, data.length, mesh).ok()) throw new Error('the reference cannot decode the stream');
  const list = array => Array.from({ length: array.size() }, (_, i) => array.GetValue(i));
  const result = { Points: mesh.num_points(), Indices: [], Attributes: {} };
  const face = new decoding.DracoInt32Array();
  for (let i = 0; i < mesh.num_faces(); i++) {
    decoder.GetFaceFromMesh(mesh, i, face);
    result.Indices.push(...list(face));
  }
  for (let i = 0; i < mesh.num_attributes(); i++) {
    const attribute = decoder.GetAttribute(mesh, i);
    const integers = attribute.data_type() !== decoding.DT_FLOAT32;
    const values = integers ? new decoding.DracoInt32Array() : new decoding.DracoFloat32Array();
    decoder[integers ? 'GetAttributeInt32ForAllPoints' : 'GetAttributeFloatForAllPoints'](mesh, attribute, values);
    result.Attributes[attribute.unique_id()] = { Width: attribute.num_components(), Values: list(values) };
  }
  return result;
}

process.stdout.write(JSON.stringify(JSON.parse(readFileSync(0, 'utf8')).map(job => {
  const data = job.mesh ? encode(job) : Buffer.from(job.data, 'base64');
  return { data: data.toString('base64'), decoded: decode(data) };
})));

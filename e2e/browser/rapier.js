// Usage: node rapier.js COLLISION.glb BALLS
// Stands the shapes on a floor at Y = 0 in Rapier, lets each ball of a JSON list loose alone, and prints where each is after three seconds.
import { readFileSync } from 'node:fs';
import process from 'node:process';
import { setFlagsFromString } from 'node:v8';
import RAPIER from '@dimforge/rapier3d-compat';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

/** @typedef {{x: number, y: number, z: number}} Vector */
/** @typedef {{radius: number, at: Vector, velocity: Vector, damping: number}} Ball */

const stepsPerSecond = 120;

/**
 * @param {Float32Array[]} hulls
 * @param {Ball} ball
 * @returns {{at: Vector, speed: number}}
 */
function simulate(hulls, ball) {
  const world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
  world.timestep = 1 / stepsPerSecond;
  world.createCollider(RAPIER.ColliderDesc.cuboid(50, 1, 50).setTranslation(0, -1, 0));
  for (const points of hulls) {
    const shape = RAPIER.ColliderDesc.convexHull(points);
    if (!shape) throw new Error('Rapier refuses a hull');
    world.createCollider(shape);
  }
  const body = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setAngularDamping(ball.damping));
  body.setTranslation(ball.at, true);
  body.setLinvel(ball.velocity, true);
  world.createCollider(RAPIER.ColliderDesc.ball(ball.radius), body);
  for (let step = 0; step < 3 * stepsPerSecond; step++) world.step();
  const { x, y, z } = body.linvel();
  return { at: body.translation(), speed: Math.hypot(x, y, z) };
}

// Optimising Rapier would take five times as long as running it.
setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
await RAPIER.init();
const { scene } = await new GLTFLoader().parseAsync(new Uint8Array(readFileSync(process.argv[2])).buffer, '');
const hulls = scene.children.map(node => new Float32Array(node.geometry.attributes.position.clone().array));
process.stdout.write(JSON.stringify(JSON.parse(process.argv[3]).map(ball => simulate(hulls, ball))));

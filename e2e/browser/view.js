// Draws a model as a game would, from one corner.
import * as THREE from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { VOXLoader } from 'three/addons/loaders/VOXLoader.js';

const side = 128;
const renderer = new THREE.WebGLRenderer({ alpha: true });
renderer.setSize(side, side);
const camera = new THREE.OrthographicCamera(-1.8, 1.8, 1.8, -1.8, 0, 20);
camera.position.set(4, 3, 5);
camera.lookAt(0, 0, 0);

function draw(scene, materials, restyle) {
  for (const [mesh, material] of materials) mesh.material = restyle(material);
  renderer.render(scene, camera);
  const gl = renderer.getContext();
  const pixels = new Uint8Array(4 * side * side);
  gl.readPixels(0, 0, side, side, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return btoa(Array.from(pixels, level => String.fromCharCode(level)).join(''));
}

// Returns the number of voxels and the size of a .vox file.
export async function viewVoxels(url) {
  const { chunks, scene } = await new VOXLoader().loadAsync(url);
  const box = new THREE.Box3().setFromObject(scene);
  return { voxels: chunks.reduce((sum, chunk) => sum + chunk.data.length / 4, 0), size: box.getSize(new THREE.Vector3()).toArray() };
}

// Returns the shading normals and the base colours, as RGBA in base64.
export async function view(url) {
  const { scene } = await new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).loadAsync(url);
  const materials = new Map();
  scene.traverse(object => object.isMesh && materials.set(object, object.material));
  return {
    normals: draw(scene, materials, ({ normalMap, normalScale, flatShading }) => new THREE.MeshNormalMaterial({ normalMap, normalScale, flatShading })),
    colours: draw(scene, materials, ({ map, color, vertexColors }) => new THREE.MeshBasicMaterial({ map, color, vertexColors })),
    triangles: renderer.info.render.triangles,
  };
}

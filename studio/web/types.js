// The service's messages as JSON, as far as the studio reads them. proto/voxkiln/v1 describes each field.

/**
 * @typedef {Record<string, string | number | boolean>} ListEntry A rule or a block's colour.
 * @typedef {Record<string, string | number | boolean | string[] | number[] | ListEntry[]>} Settings Part of a recipe.
 * @typedef {{targetFaces: number, maxFaces: number, maxBytes: number, maxGpuBytes: number, maxVoxels: number}} Budgets
 * @typedef {Budgets & {profile: string, engine?: string, rules?: object[]}} Recipe
 * @typedef {'read' | 'write' | 'admin'} Role
 * @typedef {{name: string, ending: string, referenceBytes: number, libraryEnding: string, voxels: boolean, animated: boolean}} SourceFormat
 * @typedef {{role: Role, name: string, prefixes: string[]}} Holder
 * @typedef {Holder & {tokensRequired: boolean, pipelineVersion: string, profiles: Recipe[], formats: SourceFormat[]}} Service
 * @typedef {{sizeBytes: number, triangles?: number, gpuBytes?: number, drawCalls?: number, voxels?: number}} Cost
 * @typedef {{triangles?: number, voxels?: number, errorMetres?: number, impostor?: boolean}} Level
 * @typedef {{hulls: number, boxes: number, meshes: number, coveredPercent: number, concavityMetres: number}} Collision
 * @typedef {{levels?: (Level & {triangles: number})[], errorMetres?: number, collision?: Collision}} Chain
 * @typedef {Cost & Chain & {name: string, kind: string, sha256: string, grid: number[], voxelToAsset: number[], requires?: string[]}} Artifact
 * @typedef {{code: string, severity: string, message: string}} Finding
 * @typedef {{set?: Settings, clear: string[]}} Fix
 * @typedef {{reason: string, message: string, remedy: string, fixes?: Fix[]}} Failure
 * @typedef {{colourError: number, cavitiesOpened?: number, cavitiesFilled?: number, piecesBroken?: number}} VoxelQuality
 * @typedef {VoxelQuality & {passed: boolean, litDb: number, outlinePercent: number, holePercent: number, meanGapPercent: number}} Quality
 * @typedef {{name: string, parent?: string, artifact: string, voxels: number, bounds: number[], voxelToAsset: number[]}} Part
 * @typedef {{name: string, parts: {part: string, artifact: string}[], changedVoxels: number[], shell: boolean} & VariantFiles} Variant
 * @typedef {{palette?: string, mesh?: string}} VariantFiles
 * @typedef {{node: string, material: string, namesake?: number, sourceNode?: string}} PartNames
 * @typedef {PartNames & {role: string, facesBefore: number, facesAfter: number, gapPercent?: number, joined?: object}} MeshPart
 * @typedef {{revision: number, profile: string, sizeBytes: number, triangles: number, unbaked: boolean}} Footprint
 * @typedef {Budgets & {profile: string, maxTextureSize: number}} BakeLimits
 * @typedef {{asset: string, state: string, before?: Footprint, after?: Footprint, failure?: Failure, limits?: BakeLimits}} BatchItem
 * @typedef {{all?: boolean, prefix?: string, tags?: string[], assets?: string[], overBudget?: boolean, outdated?: boolean, recipe?: Settings}} Reexport
 * @typedef {{createdBy: string, publishTime?: string}} Publication
 * @typedef {Publication & {manifest: Manifest}} Published
 * @typedef {{asset: string, count: number}} Slot
 * @typedef {Slot & {fits: boolean, lod?: number, artifact?: Artifact, coarser: Artifact[], reason: string, message: string}} Verdict
 * @typedef {{bytes: number, gpuBytes: number, triangles: number, drawCalls: number}} Totals
 * @typedef {{fits: boolean, items: Verdict[], totals: Totals, budget: Record<string, number>}} Loadout
 */

/**
 * @typedef {object} Manifest
 * @property {string} asset
 * @property {number} revision
 * @property {Cost & {name: string, sha256: string}} source
 * @property {Recipe} recipe
 * @property {Artifact[]} artifacts
 * @property {Finding[]} findings
 * @property {Quality & {worstPose?: import('./view-types.js').Pose}} [quality]
 * @property {MeshPart[]} meshParts
 * @property {number[]} sizeMetres
 * @property {Part[]} parts
 * @property {Variant[]} variants
 * @property {boolean} unbaked
 * @property {string[]} tags
 * @property {number} [restoredFrom]
 */

/**
 * @typedef {object} Job
 * @property {string} id
 * @property {string} state
 * @property {string} kind
 * @property {string} asset
 * @property {string} filename
 * @property {string} stage
 * @property {number} progress
 * @property {string} createTime
 * @property {string} batch
 * @property {number} [queuePosition]
 * @property {Failure} [failure]
 * @property {Manifest} [manifest]
 * @property {import('./view-types.js').View[]} views
 * @property {Inheritance} [inherited]
 * @property {number} revision
 * @property {string} createdBy
 * @property {string} sourceSha256
 * @property {Settings} [recipe]
 * @property {string[]} tags
 */

/**
 * A Standing says what is published under a name.
 * @typedef {object} Standing
 * @property {string} asset
 * @property {number} revision 0 if nothing is.
 * @property {boolean} underWay
 * @property {Settings} [recipe]
 * @property {string[]} tags
 * @property {string} sourceSha256
 * @property {string} filename
 * @property {string} createdBy
 */

/** @typedef {{revision: number, recipe?: Settings, tags: string[]}} Inheritance */

/**
 * @typedef {object} Batch
 * @property {string} id
 * @property {string} state
 * @property {Reexport} reexport
 * @property {number} total
 * @property {number} succeeded
 * @property {number} failed
 * @property {number} skipped
 * @property {number} bytesBefore
 * @property {number} bytesAfter
 * @property {string} createTime
 * @property {string} [endTime]
 * @property {string} createdBy
 * @property {string[]} prefixes
 * @property {boolean} withinCeilings
 * @property {BakeLimits} [limits]
 */

/**
 * A Visit is one showing of a page.
 * @typedef {object} Visit
 * @property {URLSearchParams} query What follows "?" in the address's fragment.
 * @property {AbortSignal} signal Aborts when the user leaves.
 * @property {Service} service
 * @property {() => void} reload
 */

export {};

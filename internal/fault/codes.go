package fault

// Reading a source.
var (
	SideFileFound    = info("SIDE_FILE_FOUND", "A side file was not at its path, and one of that name was used")
	ModelLeftOut     = warning("MODEL_LEFT_OUT", "A zip or folder held another model, which was not read")
	MaterialsMissing = warning("MATERIALS_MISSING",
		"An OBJ's material library, or a material in it, could not be found")
	LibraryLost          = loss(MaterialsMissing.Code, "An OBJ has UVs and no colours of its own, and its material library is missing")
	OriginMoved          = warning("ORIGIN_MOVED", "A model in map or world coordinates was moved beside the origin")
	UnitStated           = info("UNIT_STATED", "An OBJ, PLY or STL states a unit other than metres, in its header or a comment")
	UnlikelySize         = warning("UNLIKELY_SIZE", "The model is so large or so small that its unit may be wrong")
	TextureConverted     = info("TEXTURE_CONVERTED", "A BMP, TIFF, GIF or TGA image became a PNG")
	TextureWithoutImage  = warning("TEXTURE_WITHOUT_IMAGE", "A texture had no image, and nothing could have shown one")
	ImageLost            = loss(TextureWithoutImage.Code, "An image file that a mesh would show is missing, or cannot be read")
	ExtensionKept        = info("EXTENSION_KEPT", "An extension that voxkiln does not know was carried over")
	ExtensionDropped     = warning("EXTENSION_DROPPED", "An extension could not be carried over")
	IdleExtensionDropped = info(ExtensionDropped.Code, "An extension that had no effect was left out")
	SurfaceDropped       = loss("SURFACE_DROPPED", "An FBX has NURBS or patch surfaces, which are not polygons")
	ReferenceDropped     = warning("REFERENCE_DROPPED", "An extension named a material, a light or another object that the file lacks")
	AttributeDropped     = loss("ATTRIBUTE_DROPPED", "A vertex or instance attribute cannot be carried over")
	IdleAttributeDropped = warning(AttributeDropped.Code, "An attribute that does nothing without another was left out")
	AttributeRenamed     = warning("ATTRIBUTE_RENAMED", "An attribute that glTF forbids or misreads was kept, with `_` before its name")
	ChannelDropped       = loss("CHANNEL_DROPPED", "A clip animates something that cannot be carried over")
	IdleChannelDropped   = warning(ChannelDropped.Code, "A channel that changes nothing, or repeats another's target, was left out")
	UnusedData           = info("UNUSED_DATA", "Data that draws nothing was left out")
	DataLeftOut          = warning(UnusedData.Code, "Data that voxkiln cannot carry over was left out")
	UnknownBlock         = warning("UNKNOWN_BLOCK", "A schematic has blocks that no table gives a colour, which came out grey")
	ColoursMerged        = warning("COLOURS_MERGED", "A voxel source has over 255 colours, so similar ones became one")
	HiddenRemoved        = info("HIDDEN_REMOVED",
		"Faces that cannot be seen from outside, or hidden voxel objects, were removed")
)

// Clips from further files.
var (
	ClipsJoined     = info("CLIPS_JOINED", "A file that `clips` names gave the model its clips, under the names shown")
	JointsUnmatched = warning("JOINTS_UNMATCHED", "A clip file animates joints, morph targets or properties that the model lacks")
	JointsAtRest    = info(JointsUnmatched.Code, "A clip file lacks some of the model's joints, which stay at rest")
	JointsAskew     = warning("JOINTS_ASKEW", "A clip file's joints have other axes than the model's, and another rest pose")
)

// Losses.
var (
	PartLost = loss(PartRemoved.Code, "A part could not be kept within the face budget")
)

// Repairs.
var (
	ValuesRepaired = warning("VALUES_REPAIRED", "Numbers were not finite or were out of range")
	ValuesRestated = info(ValuesRepaired.Code, "Values were put in the form that glTF asks for, and look the same")
	NodeRepaired   = info("NODE_REPAIRED", "An exporter's slip in the node tree was put right")
	NodeChanged    = warning(NodeRepaired.Code, "A node's transform had to change, which may show")
	SkinRepaired   = info("SKIN_REPAIRED", "An exporter's slip in a skin was put right")
	SkinChanged    = warning(SkinRepaired.Code, "A skin had to change, or has a slip that cannot be put right, which may show")
	ClipRepaired   = info("CLIP_REPAIRED", "An exporter's slip in a clip was put right")
	ClipChanged    = warning(ClipRepaired.Code, "A clip started before time zero, and was moved later")
	WeightsLimited = warning("WEIGHTS_LIMITED",
		"Vertices that followed more than four joints kept their four largest weights")
	MaterialConverted = info("MATERIAL_CONVERTED", "Specular-glossiness became metallic-roughness")
	TextureWithoutUV  = warning("TEXTURE_WITHOUT_UV",
		"A texture had no UVs to place it, and was removed. One that is a single colour, or a data map's mean, goes into the material")
	CracksClosed     = info("CRACKS_CLOSED", "Open edges within 0.001% of the mesh's size were joined")
	DegenerateFaces  = info("DEGENERATE_FACES", "Faces with no area were removed")
	DuplicateFaces   = info("DUPLICATE_FACES", "Faces that repeat another were removed")
	FacesTurned      = info("FACES_TURNED", "Faces that were wound the other way from the rest of their surface were turned over")
	KeyframesDropped = info("KEYFRAMES_DROPPED", "Keyframes were dropped within the tolerance")
	ToleranceWidened = warning(KeyframesDropped.Code, "The tolerance was widened, so that the clips fit the bytes")
)

// Meshes.
var (
	FacesRaised = warning("FACES_RAISED",
		"The model would be damaged at the target, or its borders are locked, so it has more faces")
	FacesLowered     = warning("FACES_LOWERED", "The model has fewer faces than the target, to fit its byte budgets")
	LargerThanSource = warning("LARGER_THAN_SOURCE",
		"The file is larger than its source or the level above, as anything smaller would lose faces or textures")
	PiecesThinned      = warning("PIECES_THINNED", "A mesh has more repeated pieces, such as leaves, than its faces can keep")
	PartRemoved        = warning("PART_REMOVED", "`--remove-hidden` removed a part that was wholly hidden")
	RemovedByRule      = info(PartRemoved.Code, "A rule removed a part")
	TooSmallForLevel   = info("PART_TOO_SMALL", "A level of detail left out a part that is too small to show in it")
	LevelSkipped       = info("LEVEL_SKIPPED", "A level of detail was not written, as it would be no smaller than the one above")
	LevelsEnded        = info("LEVELS_ENDED", "`--lods auto` stopped, as a coarser level would be damaged")
	ChainNeedsSwitcher = info("LEVELS_NOT_SWITCHED", "The engine's own loader draws only the finest level of a chain")
	LevelUnchained     = warning("LEVEL_UNCHAINED", "An authored level of detail is not in the chain, so every reader draws it")
	PartsUnlisted      = info("PARTS_UNLISTED",
		"The asset has over 10,000 parts, or 2 MB of their names, and the manifest lists only those")
	Remeshed             = warning("REMESHED", "A new surface wraps a mesh that fell apart when it was reduced")
	CardsAdded           = info("CARDS_ADDED", "Masked cards restore the leaves or bars that a coarse mesh could not hold")
	NormalsAdded         = info("NORMALS_ADDED", "A mesh with no normals was reduced, and given smooth ones")
	ManyDrawCalls        = warning("MANY_DRAW_CALLS", "The model is over `max-draw-calls`")
	OtherSceneOverBudget = warning("OTHER_SCENE_OVER_BUDGET",
		"A scene that is not the default draws more than the target")
)

// Joining.
var (
	KeptApart     = info("KEPT_APART", "`--join` left a node or a material with draw calls of its own")
	ExtrasDropped = warning("EXTRAS_DROPPED", "A mesh or a material that `--join` merged with others had custom properties")
	UVsMoved      = warning("UVS_MOVED", "UVs that placed no texture moved to a further set, as joined parts need the first for their maps")
)

// Textures and materials.
var (
	TextureResized = warning("TEXTURE_RESIZED",
		"An image was over `max-texture-size`, or had to shrink for a byte budget or to have whole KTX2 blocks")
	TextureHalved       = info(TextureResized.Code, "An image that became KTX2 had no detail that half its size would lose")
	TextureRecompressed = info("TEXTURE_RECOMPRESSED", "An image was encoded again, as a JPEG or in the format that was asked for")
	TextureUncompressed = info("TEXTURE_UNCOMPRESSED", "An image stayed a PNG or JPEG, as KTX2 would harm its look or other images' detail")
	TexturesBaked       = info("TEXTURES_BAKED", "New maps replaced the source's look")
	TexturesRemoved     = info("TEXTURES_REMOVED", "Vertex colours replaced the source's images")
	MaterialKept        = info("MATERIAL_KEPT", "A material could not be baked, and kept its own textures")
	NothingBaked        = warning(MaterialKept.Code, "No material could be baked")
	VariantsDropped     = warning("VARIANTS_DROPPED", "`--textures none` kept only the default materials")
	PreviewShrunk       = info("PREVIEW_SHRUNK", "The preview had to shrink for the byte budget")
)

// Impostors.
var (
	ImpostorSkipped = info("IMPOSTOR_SKIPPED", "No impostor was written, as the level above has no more faces than its cards")
	ImpostorShrunk  = warning("IMPOSTOR_SHRUNK", "The impostor's pictures had to shrink for a budget")
)

// Voxels.
var (
	ResolutionLowered = warning("RESOLUTION_LOWERED", "The voxels did not fit at the default resolution")
	DensityTooHigh    = warning("DENSITY_TOO_HIGH", "`validate` expects the density that you set to break `max-voxels`")
	DetailLost        = warning("DETAIL_LOST", "Resampling left a model under 8 voxels long, and under half of what it was")
	VoxelsDamaged     = loss("VOXELS_DAMAGED", "Resampled voxels did not pass their gate")
	FirstFrame        = info("FIRST_FRAME", "The parts' own files, and their variants, show the first frame of an animation")
	FramesDropped     = warning(FirstFrame.Code, "A part's file in a zip lost all but its first frame")
	ManyParts         = warning("MANY_PARTS", "A rig is over `max-parts`")
	SparsePart        = warning("SPARSE_PART", "A part has over 16 bricks, and fills under a tenth of them")
	PaletteFull       = warning("PALETTE_FULL", "A variant's colour was replaced by the nearest of the rig's 255")
	NotInQubicle      = warning("NOT_IN_QB", "The asset has materials, frames, parents or long names, which `voxels.qb` cannot hold")
	ColourUnmatched   = warning("COLOUR_UNMATCHED", "A variant selects a colour or an index that the source does not have")
	ShellCannotRemove = warning("SHELL_CANNOT_REMOVE",
		"A shell variant removes voxels of the part that it is drawn over")
	VariantsNotWritten = warning("VARIANTS_NOT_WRITTEN",
		"The recipe has variants, and no voxels or block meshes are among the outputs")
)

// Collision.
var (
	CollidersKept    = info("COLLIDERS_KEPT", "The source has colliders of its own, so no shapes were generated")
	ConcavityMissed  = warning("CONCAVITY_MISSED", "The collision shapes are too few to meet `concavity`")
	SurfaceUncovered = warning("SURFACE_UNCOVERED", "The collision shapes cover under 99% of the surface")
	HullsSimplified  = info("HULLS_SIMPLIFIED", "The hulls have fewer vertices, to fit in `model.glb` for Godot")
	ShapesUnattached = warning("SHAPES_UNATTACHED",
		"A moving part's collision shape follows another part, as it has no name of its own or there are too few shapes")
)

// Engines.
var (
	ExtensionReplaced = info("EXTENSION_REPLACED", "The engine lacks an extension, so core glTF that looks the same took its place")
	ExtensionIgnored  = warning("EXTENSION_IGNORED", "The result has an optional extension that the engine ignores, wholly or in part")
	RequiredIgnored   = loss(ExtensionIgnored.Code, "The source requires hidden nodes or animated properties, which the engine ignores")
)

// Imports.
var (
	OverBudget   = warning("OVER_BUDGET", "An imported source is over a budget")
	NotForEngine = warning("NOT_FOR_ENGINE", "An imported source requires an extension that the engine does not load")
	NotLoadable  = warning("NOT_LOADABLE", "An imported source is not one whole GLB, so there is nothing to load")
)

"""VCT: Hou et al., "Joint Syntax Representation Learning and Visual Cue Translation ...", ICCV 2019."""

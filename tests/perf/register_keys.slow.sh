#!/bin/bash
# register_keys.sh on the P-core of Panther Lake, whose E-core is that of cwf.
AVX2_PROFILES=ptl exec "$(dirname "$0")/register_keys.sh"

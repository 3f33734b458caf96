#!/bin/sh
# The simplest 3D picture: a green wire cube, one unit away, whose points land at (x/z, y/z).
# That is a field of view of 90 degrees. It makes half a turn a second, at 60 frames a second.
exec "${STENOPE:-stenope}" render "$(dirname "$0")/cube.obj" -o "${1:-cube.apng}" -s 800 \
    --mode wire --color '#50ff50' --line-width 3 --background '#101010' \
    --eye 0,0,1 --target 0,0,0 --fov 90 --turntable 120 --fps 60

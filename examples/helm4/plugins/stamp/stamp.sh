#!/bin/sh
# Puts the first argument in the place of CAMPAIGN.
exec sed "s/CAMPAIGN/$1/"

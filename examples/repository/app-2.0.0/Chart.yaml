apiVersion: v2
name: app
description: One of three versions of a chart, for the guide to upgrading charts
version: 2.0.0

apiVersion: v2
name: app
description: One of three versions of a chart, for the guide to upgrading charts
version: 1.1.0

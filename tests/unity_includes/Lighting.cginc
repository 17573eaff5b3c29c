float4 _LightColor0, _SpecColor;

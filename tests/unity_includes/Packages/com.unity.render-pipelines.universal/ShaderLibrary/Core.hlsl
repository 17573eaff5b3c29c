#include "common.hlsl"

#define CBUFFER_START(name) cbuffer name {
#define CBUFFER_END };
#define UNITY_NEAR_CLIP_VALUE (-1.0)

float3 TransformObjectToWorldNormal(float3 n) { return TestNormal(n); }
float4 TransformWorldToHClip(float3 p) { return mul(UNITY_MATRIX_VP, float4(p, 1.0)); }
float4 ComputeScreenPos(float4 p) { return float4((p.xy + p.w) * 0.5, p.zw); }
float2 PackNormalOctQuadEncode(float3 n) { return n.xy; }
float3 PackFloat2To888(float2 f) { return float3(f, 0.0); }
half3 GetWorldSpaceNormalizeViewDir(float3 p)
{
    return unity_OrthoParams.w != 0.0 ? test_view[2].xyz : normalize(_WorldSpaceCameraPos - p);
}

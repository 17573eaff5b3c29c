#include "common.hlsl"

float4 _WorldSpaceLightPos0, unity_LightShadowBias;

float3 UnityObjectToWorldNormal(float3 n) { return TestNormal(n); }
half3 ShadeSH9(half4 n) { return TestAmbient(n.xyz) * n.w; }
float4 UnityApplyLinearShadowBias(float4 position) { return position; }
float4 UnityClipSpaceShadowCasterPos(float4 vertex, float3 normal)
{
    return mul(UNITY_MATRIX_VP, mul(UNITY_MATRIX_M, vertex));
}
